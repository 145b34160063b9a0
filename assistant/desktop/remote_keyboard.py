"""Simulated keys on GNOME and KDE, through the RemoteDesktop portal. It never asks for the screen."""

import contextlib
from collections.abc import Iterator, Sequence

from assistant.config import home_folder
from assistant.desktop.portal import PortalRefused, PortalSession, portal_property, portal_session
from assistant.errors import AssistantError
from assistant.files import replacing
from assistant.locales import Message

_KEYBOARD = 1
_UNTIL_REVOKED = 2


class RemoteKeyboard:
    """Its session stays open, because older desktops ask again for each one. Use it from one thread at a time."""

    def __init__(self) -> None:
        self._session: PortalSession | None = None
        self._open = contextlib.ExitStack()
        # The user is not asked again by this process.
        self.is_refused = False

    @property
    def is_offered(self) -> bool:
        return not self.is_refused and bool(portal_property("RemoteDesktop", "AvailableDeviceTypes") & _KEYBOARD)

    def connect(self) -> PortalSession:
        """Asks the user, unless the desktop remembers the answer."""
        if self._session and self._session.is_open():
            return self._session
        self.close()
        try:
            with contextlib.ExitStack() as opening:
                session = opening.enter_context(portal_session("RemoteDesktop"))
                _start(session)
                self._session, self._open = session, opening.pop_all()
        except PortalRefused:
            self.is_refused = True
            raise
        return session

    def close(self) -> None:
        self._session = None
        self._open.close()

    @contextlib.contextmanager
    def chord(self, keys: Sequence[str], times: int) -> Iterator[None]:
        """A busy GNOME gives a key the modifiers that are down when it gets round to it, so they are released late."""
        session = self.connect()
        *held, last = keys
        try:
            for key, is_down in [(key, True) for key in held] + [(last, True), (last, False)] * times:
                _notify(session, key, is_down)
            yield
        finally:
            for key in held:
                _notify(session, key, False)


def _start(session: PortalSession) -> None:
    """A token stands for the user's answer. Each is good for one session, which hands out the next."""
    path = home_folder() / "keyboard-permission"
    token = {"restore_token": ("s", path.read_text(encoding="ascii"))} if path.exists() else {}
    path.unlink(missing_ok=True)
    session.request("SelectDevices", "", types=("u", _KEYBOARD), persist_mode=("u", _UNTIL_REVOKED), **token)
    granted = session.request("Start", "s", "")
    if not granted.get("devices", 0) & _KEYBOARD:
        raise PortalRefused(Message("desktop.portal_refused"))
    if "restore_token" in granted:
        with contextlib.suppress(OSError), replacing(path, private=True) as draft:
            draft.write_text(granted["restore_token"], encoding="ascii")


def _notify(session: PortalSession, key: str, is_down: bool) -> None:
    from Xlib import XK

    try:
        session.call("NotifyKeyboardKeysym", "a{sv}iu", {}, XK.string_to_keysym(key), is_down)
    except OSError:
        raise AssistantError(Message("desktop.service_silent", service=session.bus.service)) from None


REMOTE_KEYBOARD = RemoteKeyboard()
