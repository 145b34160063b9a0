"""What makes a running assistant noticed and reachable: voice, sounds, dictation, the control socket."""
