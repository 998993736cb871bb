"""Run functions outside this process. A build that needs no other process never imports this."""
