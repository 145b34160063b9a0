"""A text editor. It prints a line once it is shown, then answers each line of input with its text as JSON."""

import json
import sys
import tkinter

root = tkinter.Tk(className=sys.argv[1])
editor = tkinter.Text(root)
editor.pack()
editor.focus_set()
root.wait_visibility()
root.update()


def report(*_):
    if not sys.stdin.readline():
        sys.exit()
    # A round trip to the X server brings in every key that was sent before.
    root.winfo_pointerxy()
    root.update()
    print(json.dumps(editor.get("1.0", "end-1c")), flush=True)


root.createfilehandler(sys.stdin, tkinter.READABLE, report)
print(flush=True)
root.mainloop()
