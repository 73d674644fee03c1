"""Our own solver for every equation type. It runs inside a runtime, and the harness imports only `settings`."""
