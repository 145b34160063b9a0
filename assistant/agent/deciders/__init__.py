"""The deciders that the loop asks in turn: reply, commands, credentials, chat, look-up. They only decide."""
