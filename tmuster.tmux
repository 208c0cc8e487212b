#!/bin/sh
# The entry point that TPM runs.

# A tmux server often has a shorter PATH than a login shell.
plugin=$(dirname "$0")
for binary in "$(command -v tmuster)" "${CARGO_HOME:-$HOME/.cargo}/bin/tmuster" "$HOME/.local/bin/tmuster" \
  "$plugin/target/release/tmuster"; do
  [ -x "$binary" ] && exec "$binary" init tmux
done

# No client is attached yet while tmux starts, so the message waits in the background.
tmux run-shell -b -d 1 -C "display-message -d 10000 \
'tmuster: binary not found. Run cargo install --locked --path . in the plugin folder, then reload tmux.conf'"
