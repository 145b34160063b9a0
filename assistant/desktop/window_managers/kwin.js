// Runs inside KWin 5 or 6. kwin.py puts `request` before it, and waits for the answer.

const isKWin6 = "windowList" in workspace;
const ACTIVE = isKWin6 ? "activeWindow" : "activeClient";
const windows = Array.from(isKWin6 ? workspace.windowList() : workspace.clientList())
  .filter((each) => each.normalWindow || each.dialog)
  .sort((one, other) => other.stackingOrder - one.stackingOrder);

// KWin 5 numbers its workspaces, and KWin 6 has an object for each.
const numberOf = (desktop) => (isKWin6 ? Array.from(workspace.desktops).indexOf(desktop) + 1 : desktop);

function isMaximized(window) {
  const area = workspace.clientArea(KWin.MaximizeArea, window);
  // With fractional scaling the two differ by less than a pixel.
  return window.width > area.width - 1 && window.height > area.height - 1;
}

function activate(window) {
  window.minimized = false;
  workspace[ACTIVE] = window;
}

const actions = {
  windows: () =>
    windows.map((each) => ({
      id: String(each.internalId),
      application: String(each.resourceClass),
      process_id: Math.max(0, each.pid),
      title: each.caption,
      focused: each.active,
      minimized: each.minimized,
      maximized: isMaximized(each),
      workspace: each.onAllDesktops ? 0 : numberOf(isKWin6 ? each.desktops[0] : each.desktop),
    })),
  workspaces: () => [numberOf(workspace.currentDesktop), isKWin6 ? workspace.desktops.length : workspace.desktops],
  minimizeAll: () => windows.forEach((each) => (each.minimized = true)),
  switch: activate,
  close: (window) => window.closeWindow(),
  minimize: (window) => (window.minimized = true),
  maximize(window) {
    window.setMaximize(true, true);
    activate(window);
  },
  restore(window) {
    if (!window.minimized) window.setMaximize(false, false);
    activate(window);
  },
  move(window) {
    if (isKWin6) window.desktops = [workspace.desktops[request.workspace - 1]];
    else window.desktop = request.workspace;
  },
};

let answer;
try {
  answer = { result: actions[request.action](windows.find((each) => String(each.internalId) === request.id)) };
} catch (error) {
  answer = { error: String(error) };
}
callDBus(request.replyTo, "/", "local.Assistant", "Answer", JSON.stringify(answer));
