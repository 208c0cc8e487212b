#!/usr/bin/env python3
"""A fake Claude Code that takes keys. It has an input box, a permission prompt, a session file and a transcript.

Prompts: `slow`, `fail`, `run COMMAND [&& COMMAND]` (one request each), `ask`, `/menu`, `/clear`, `/exit`,
`/compact`, `/review`, and `/tmp`, which it rejects and leaves in the box. Others are echoed.
Each launch is logged in ~/launches, each prompt in ~/prompts and each answer in ~/answers.

These variables change its behaviour:
  FAKE_AGENT_VIM          has vim keys, and starts in insert mode
  FAKE_AGENT_IGNORE_QUIT  ignores `/exit` and SIGTERM
  FAKE_AGENT_EXTRA_INPUT  is added after each paste, as if the user had typed it
  FAKE_AGENT_CLOCK_BACK   gives a start time in the future, as if the clock had been set back since
  FAKE_AGENT_FLICKER      switches quickly between busy and idle after each paste
  FAKE_AGENT_LAG          draws a dialog some time after its status says so, and is slow to end that status
  FAKE_AGENT_LATE_CALL    shows a dialog some time before its transcript has the call
"""
import json
import os
import re
import signal
import subprocess
import sys
import time
import tty
import uuid
from datetime import datetime, timezone
from pathlib import Path

HOME = Path.home()
ROOT = Path(os.environ.get("CLAUDE_CONFIG_DIR", HOME / ".claude"))
RULE = "─" * 40
QUESTION = {"question": "Which colour?", "options": [{"label": "Red"}, {"label": "Blue"}]}
DELETE = "\x1b[3~"
ARGUMENTS = sys.argv[1:]
LAG = 0.3 if os.environ.get("FAKE_AGENT_LAG") else 0


def flag(name):
    return ARGUMENTS[ARGUMENTS.index(name) + 1] if name in ARGUMENTS else None


def append(path, record):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(json.dumps(record) + "\n")


class FakeAgent:
    def __init__(self):
        self.session = flag("--resume") or flag("--session-id") or str(uuid.uuid4())
        if "--fork-session" in ARGUMENTS:
            self.session = str(uuid.uuid4())
        self.started = int(time.time() * 1000) + (600_000 if os.environ.get("FAKE_AGENT_CLOCK_BACK") else 0)
        self.box, self.requests, self.menu, self.status = "", [], False, None
        self.notice, self.inserting = "", bool(os.environ.get("FAKE_AGENT_VIM"))

    def record(self, role, content, **more):
        folder = ROOT / "projects" / re.sub("[^A-Za-z0-9]", "-", os.getcwd())
        message = {"id": str(uuid.uuid4()), "model": "mock", "content": content, "stop_reason": more.pop("stop", None)}
        at = datetime.now(timezone.utc).isoformat()
        message["usage"] = {"input_tokens": 1500, "output_tokens": 20}
        record = {"type": role, "timestamp": at, "cwd": os.getcwd(), "message": message, **more}
        append(folder / f"{self.session}.jsonl", record)

    def set_status(self, status):
        self.status = status
        state = {
            "sessionId": self.session, "cwd": os.getcwd(), "startedAt": self.started, "status": status,
            "waitingFor": "input needed" if self.requests == [QUESTION] else None,
            "statusUpdatedAt": int(time.time() * 1000),
        }
        if sys.platform == "linux":
            state["procStart"] = Path("/proc/self/stat").read_text().split()[21]
        (ROOT / "sessions").mkdir(parents=True, exist_ok=True)
        (ROOT / f"sessions/{os.getpid()}.next").write_text(json.dumps(state))
        (ROOT / f"sessions/{os.getpid()}.next").rename(ROOT / f"sessions/{os.getpid()}.json")

    def draw(self):
        if self.requests == [QUESTION]:
            rows = [RULE, QUESTION["question"], "❯ 1. Red", "  2. Blue", "  3. Type something else", "↑/↓ to navigate"]
        elif self.requests:
            rows = [RULE, self.requests[0], "Do you want to proceed?", "1. Yes", "2. Yes, always", "3. No (esc)"]
            rows.append("esc to cancel")
        elif self.menu:
            rows = [RULE, "Select model"]
        else:
            shown = "[Pasted text #1]" if "\n" in self.box else self.box or "\x1b[2mTry something\x1b[0m"
            rows = [self.notice, RULE, f"❯ {shown}", RULE, "  -- INSERT --" if self.inserting else ""]
        print("\x1b[?2004h\x1b[2J\x1b[H" + "\r\n".join(rows), end="", flush=True)

    def continue_turn(self, reply):
        if self.requests:
            call = {"type": "tool_use", "id": "call", "name": "Bash", "input": {"command": self.requests[0]}}
            if self.requests == [QUESTION]:
                call.update(name="AskUserQuestion", input={"questions": [QUESTION]})
            if os.environ.get("FAKE_AGENT_LATE_CALL"):
                self.set_status("waiting")
                self.draw()
                time.sleep(0.8)
                self.record("assistant", [call], stop="tool_use")
                return
            self.record("assistant", [call], stop="tool_use")
            self.set_status("waiting")
            time.sleep(2 * LAG)
        else:
            text = {"type": "text", "text": reply}
            self.record("assistant", [text], stop="end_turn", isApiErrorMessage=reply == "fail")
            self.set_status("idle")

    def submit(self, prompt):
        if prompt == "/exit" and not os.environ.get("FAKE_AGENT_IGNORE_QUIT"):
            sys.exit(0)
        if prompt.startswith("/tmp"):
            self.box, self.notice = prompt, "Unknown command: /tmp"
            return
        if prompt in ("/compact", "/review"):
            self.set_status("busy")
            self.draw()
            time.sleep(1)
            return self.continue_turn("reviewed") if prompt == "/review" else self.set_status("idle")
        if prompt.startswith("/"):
            self.menu = prompt == "/menu"
            self.session = str(uuid.uuid4()) if prompt == "/clear" else self.session
            return self.set_status("idle")
        append(HOME / "prompts", prompt)
        self.record("user", prompt)
        self.set_status("busy")
        prompt = re.sub(r"^\[from [^]]*\] ", "", prompt)
        if prompt.split()[0] != "slow":
            self.requests = prompt[4:].split(" && ") if prompt.startswith("run ") else []
            self.requests = [QUESTION] if prompt == "ask" else self.requests
            self.continue_turn(prompt)

    def press(self, key):
        # While this file exists, keys have no effect yet.
        while (HOME / "freeze-keys").exists():
            time.sleep(0.01)
        if self.requests:
            request = self.requests.pop(0)
            append(HOME / "answers", f"{'colour' if request == QUESTION else request}: {key}")
            self.record("user", [{"type": "tool_result", "tool_use_id": "call"}])
            time.sleep(LAG)
            self.continue_turn("answered")
        elif key == "\x1b" and self.inserting:
            self.inserting = False
        elif key == "a" and os.environ.get("FAKE_AGENT_VIM") and not self.inserting:
            self.inserting = True
        elif key == "\x07":
            subprocess.run(["vim", "--clean", "-n", "draft"], check=False)
        elif key == "\x1b":
            self.menu = False
            if self.status == "busy":
                self.record("user", "[Request interrupted by user]")
                self.set_status("idle")
        elif key == "\r":
            prompt, self.box = self.box.strip(), ""
            self.submit(prompt)
        elif key == "\x1a":
            os.kill(0, signal.SIGTSTP)
        elif key == "\x7f":
            self.box = self.box[:-1]
        elif key not in ("\x05", DELETE):
            self.box = "" if key == "\x15" else self.box + key

    def flicker(self):
        """Reports busy most of the time, with short idle gaps, as an agent that is still loading can."""
        self.draw()
        for status, seconds in [("busy", 0.09), ("idle", 0.012)] * 14:
            self.set_status(status)
            time.sleep(seconds)

    def run(self):
        tty.setraw(0)
        self.set_status("idle")
        if flag("--"):
            self.submit(flag("--"))
        while True:
            self.draw()
            typed = os.read(0, 4096) or sys.exit(1)
            while typed.count(b"\x1b[200~") > typed.count(b"\x1b[201~"):
                typed += os.read(0, 4096)
            for paste, key in re.findall("\x1b\\[200~(.*?)\x1b\\[201~|(\x1b\\[3~|.)", typed.decode(), re.S):
                if key:
                    self.press(key)
                else:
                    self.box += paste + os.environ.get("FAKE_AGENT_EXTRA_INPUT", "")
                    # While this file exists, the paste is not drawn.
                    while (HOME / "freeze").exists():
                        (HOME / "frozen").touch()
                        time.sleep(0.01)
                    if os.environ.get("FAKE_AGENT_FLICKER"):
                        self.flicker()


append(HOME / "launches", {"arguments": ARGUMENTS, "folder": os.getcwd(), "environment": dict(os.environ)})
if "--crash" in ARGUMENTS or (HOME / "crash").exists():
    sys.exit("unknown option --crash")
if "-p" in ARGUMENTS:
    asked = sys.stdin.read()
    time.sleep(600 if asked == "slow" else 0)
    print(f"\x1b[1m{asked}")
    sys.exit(asked == "fail")
if os.environ.get("FAKE_AGENT_IGNORE_QUIT"):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
FakeAgent().run()
