// Follows the assistant's events, and passes on what the user types and clicks.

import { find, scrollToEnd, show, showOnly, write } from "./cards.js";
import { eventsOf, request, takeToken } from "./server.js";

const NO_TOKEN = "No token: open the link that “assistant serve” printed.";
const TOO_LONG = "That is too long. An instruction has at most 8,000 characters.";
const UNREACHABLE = "The assistant cannot be reached.";
const RESTARTED = "The assistant restarted, or the connection was lost. This is the stored history.";
const input = find("text");

// `wordings` replaces the API's message for a status. An empty one says nothing.
async function post(path, body, wordings = {}) {
  try {
    return await request(path, { body });
  } catch (error) {
    const text = { 401: NO_TOKEN, ...wordings }[error.status] ?? (error.status ? error.message : UNREACHABLE);
    if (text) show({ type: "error", text });
  } finally {
    input.focus();
  }
}

function send(text) {
  scrollToEnd();
  return post("/v1/instructions", { text }, { 400: TOO_LONG, 413: TOO_LONG });
}

async function decide(button) {
  const verdict = button.closest(".verdict");
  const buttons = verdict.querySelectorAll("button");
  for (const each of buttons) each.disabled = true;
  const wordings = { 404: "That step no longer waits: it was answered, or it expired." };
  if (await post(`/v1/approvals/${verdict.dataset.step}`, { approved: button.value === "approve" }, wordings)) return;
  for (const each of buttons) each.disabled = false;
}

async function stop() {
  const waiting = new Set([...document.querySelectorAll(".verdict")].map((verdict) => verdict.dataset.run));
  await post("/v1/cancel", {});
  for (const trace_id of waiting) await post("/v1/cancel", { trace_id }, { 404: "" });
}

// Above the cards, and in the tab's title, so that it is seen however far the page is scrolled.
function ring(text) {
  const alerts = find("alerts");
  if (text) alerts.append(write(document.createElement("div"), text));
  else alerts.replaceChildren();
  find("ringing").hidden = !text;
  document.title = text ? `⏰ ${text}` : "Assistant";
}

function setStatus(text, trouble = false) {
  write(find("status"), text).classList.toggle("trouble", trouble);
}

async function follow() {
  let lastId = "";
  for (;;) {
    try {
      // An id that the server does not know makes it start with a gap, which brings the history.
      const response = await request("/v1/events", { headers: { "Last-Event-ID": lastId || "none" } });
      setStatus("Connected");
      for await (const [id, event] of eventsOf(response)) {
        await handle(event, lastId);
        lastId = id;
      }
    } catch (error) {
      if (error.status === 401) return setStatus(NO_TOKEN, true);
    }
    setStatus("Reconnecting…", true);
    await new Promise((resume) => setTimeout(resume, 1000));
  }
}

async function handle(event, isReconnected) {
  show(event);
  // Recent alerts are replayed after a reload.
  if (event.type === "alert" && 1000 * event.time > sessionStorage.getItem("dismissedAt")) ring(event.text);
  if (event.type === "gap") {
    // Erasures may be among what was missed, so only what is stored can stay.
    showOnly(await (await request("/v1/history")).json());
    if (isReconnected) show({ type: "notice", text: RESTARTED });
  }
}

find("form").onsubmit = async (event) => {
  event.preventDefault();
  const text = input.value.trim();
  input.value = "";
  if (text && !(await send(text))) input.value ||= text;
};
find("log").onclick = ({ target }) => target.matches(".verdict button") && decide(target);
find("welcome").onclick = ({ target }) => target.matches("button") && send(target.textContent);
find("stop").onclick = stop;
find("dismiss").onclick = () => {
  ring("");
  sessionStorage.setItem("dismissedAt", Date.now());
  post("/v1/dismiss", {});
};
onhashchange = () => location.reload();
takeToken();
follow();
