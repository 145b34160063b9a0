"""Desktop notifications."""

from assistant.desktop import bus
from assistant.desktop.programs import applescript, desktop_kind, powershell
from assistant.text import printable

SERVICE = "org.freedesktop.Notifications"
PATH = "/org/freedesktop/Notifications"
_MAX_CHARACTERS = 1000
# Windows shows toasts only for a registered application, so they go out under PowerShell's name.
_TOAST = r"""
$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]
$toast = $manager::GetTemplateContent('ToastText02')
$lines = $toast.GetElementsByTagName('text')
$lines.Item(0).InnerText = $env:TOAST_TITLE
$lines.Item(1).InnerText = $env:TOAST_TEXT
$sender = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'
$manager::CreateToastNotifier($sender).Show([Windows.UI.Notifications.ToastNotification]::new($toast))
"""


def notify(title: str, text: str) -> None:
    """Raises `AssistantError` where the desktop shows none."""
    title, text = printable(title), printable(text[:_MAX_CHARACTERS])
    match desktop_kind():
        case "macos":
            applescript("display notification (item 2 of argv) with title (item 1 of argv)", title, text)
        case "windows":
            powershell(_TOAST, TOAST_TITLE=title, TOAST_TEXT=text)
        case _:
            if "body-markup" in bus.call(SERVICE, PATH, f"{SERVICE}.GetCapabilities")[0]:
                import html

                text = html.escape(text, quote=False)
            bus.call(SERVICE, PATH, f"{SERVICE}.Notify", "susssasa{sv}i", "Assistant", 0, "", title, text, [], {}, -1)


def standing_notification(title: str, text: str, replaces: int = 0) -> int:
    """Shows plain text without a sound until it is closed, and returns its number. Linux only."""
    hints = {"transient": ("b", True), "suppress-sound": ("b", True)}
    message: tuple[object, ...] = ("Assistant", replaces, "audio-input-microphone", title, text, [], hints, 0)
    return int(bus.call(SERVICE, PATH, f"{SERVICE}.Notify", "susssasa{sv}i", *message)[0])


def close_notification(number: int) -> None:
    bus.call(SERVICE, PATH, f"{SERVICE}.CloseNotification", "u", number)
