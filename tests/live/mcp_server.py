"""An MCP server on standard input and output, with one tool."""
import json
import sys

TOOL = {"name": "look_up", "description": "Does nothing", "inputSchema": {"type": "object", "properties": {}}}

for line in sys.stdin:
    request = json.loads(line)
    results = {
        "initialize": {
            "protocolVersion": (request.get("params") or {}).get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "docs", "version": "1"},
        },
        "tools/list": {"tools": [TOOL]},
    }
    if "id" in request:
        answer = {"jsonrpc": "2.0", "id": request["id"], "result": results.get(request.get("method"), {})}
        print(json.dumps(answer), flush=True)
