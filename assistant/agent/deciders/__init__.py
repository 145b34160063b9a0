"""The deciders that the loop asks in turn: reply, commands, chat, look-up. None shows or changes anything."""
