"""The loop that turns an instruction into checked steps and an answer."""
