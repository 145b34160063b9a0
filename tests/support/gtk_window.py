"""A GTK text editor, for the system's Python. It answers each line of input with its text and focus, as JSON.

The line "select" first selects the whole text.
"""

import json
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402

GLib.set_prgname("letter")
window, editor = Gtk.Window(title="Letter"), Gtk.TextView()
content = editor.get_buffer()
window.add(editor)
window.show_all()


def report(*_):
    line = sys.stdin.readline()
    if not line:
        sys.exit()
    if line == "select\n":
        content.select_range(*content.get_bounds())
    print(json.dumps({"text": content.props.text, "focused": window.is_active()}), flush=True)
    return True


GLib.io_add_watch(sys.stdin, GLib.IO_IN | GLib.IO_HUP, report)
Gtk.main()
