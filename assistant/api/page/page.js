// Text only ever reaches the page through textContent, so nothing that was said or fetched can become markup.

const MAX_CARDS = 200;
const [log, status, form, input] = ["log", "status", "form", "text"].map((id) => document.getElementById(id));

// A fragment is never sent to a server; a cookie would be sent to every other port of this machine.
function takeToken() {
  const given = location.hash.match(/^#token=(.+)/);
  if (given) sessionStorage.setItem("token", decodeURIComponent(given[1]));
  history.replaceState(null, "", "/");
}

async function request(path, { body, headers } = {}) {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: { Authorization: `Bearer ${sessionStorage.getItem("token")}`, ...headers },
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => null);
  throw Object.assign(new Error(refusal?.error.message ?? response.statusText), { status: response.status });
}

async function post(path, body) {
  try {
    return await request(path, { body });
  } catch (error) {
    show({ type: "error", text: error.status ? error.message : "The assistant cannot be reached." });
  }
}

function add(parent, tag, className = "", text = "") {
  // Direction overrides could make an argument read as something else.
  const textContent = text.replace(/[\u202a-\u202e\u2066-\u2069]/g, "\ufffd");
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent }));
}

const find = (id) => document.getElementById(id);
const card = (event) => find(`run-${event.trace_id}`) ?? Object.assign(add(log, "section"), { id: `run-${event.trace_id}` });

function step(event, state) {
  const parent = find(`step-${event.parent}`) ?? card(event);
  const element = find(`step-${event.id}`) ?? Object.assign(add(parent, "div", "step"), { id: `step-${event.id}` });
  if (!element.firstChild) {
    add(element, "b", "", event.tool);
    add(element, "span");
    add(element, "div", "args");
  }
  element.dataset.state = element.children[1].textContent = state;
  element.querySelector(":scope > .verdict")?.remove();
  if (event.args) element.children[2].replaceChildren();
  for (const [name, value] of Object.entries(event.args ?? {})) {
    add(element.children[2], "p", "", `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`);
  }
  return element;
}

function say(event, className, text) {
  card(event).querySelector(".draft")?.remove();
  add(card(event), "p", className, text);
}

const loose = (event) => add(add(log, "section"), "div", event.type, event.text);

const renderers = {
  instruction: (event) => card(event).querySelector("h2") ?? card(event).prepend(add(card(event), "h2", "", event.text)),
  plan: (event) => say(event, "note", `Plan: ${event.steps.join(" → ")}`),
  tool_call: (event) => step(event, "running"),
  resumed: (event) => step(event, "running"),
  approval(event) {
    const verdict = add(step(event, "waiting"), "div", "verdict");
    add(verdict, "p", "reason", event.reason);
    const decide = (approved) => () => post(`/v1/approvals/${event.id}`, { approved });
    add(verdict, "button", "primary", "Approve").onclick = decide(true);
    add(verdict, "button", "", "Deny").onclick = decide(false);
  },
  progress(event) {
    const label = find(`step-${event.id}`)?.children[1];
    if (label) label.textContent = event.total ? `${event.text} ${Math.round((100 * event.done) / event.total)}%` : event.text;
  },
  tool_result: (event) => add(step(event, event.status), "p", "result", event.result),
  delta: (event) => (card(event).querySelector(".draft") ?? add(card(event), "p", "draft")).append(event.text),
  question: (event) => say(event, "question", event.text),
  answer(event) {
    for (const result of card(event).querySelectorAll(".result")) result.hidden = result.textContent === event.text;
    say(event, "answer", event.text);
    for (const source of event.sources) say(event, "note", `Source: ${source}`);
  },
  ignored: (event) => event.addressed || say(event, "note", `Ignored: ${event.reason}`),
  finished: (event) => event.outcome === "canceled" && find(`run-${event.trace_id}`) && say(event, "note", "Stopped."),
  erased(event) {
    find(`run-${event.trace_id}`)?.replaceChildren();
    if (find(`run-${event.trace_id}`)) say(event, "note", "Forgotten.");
  },
  // Erasures may be among what was missed, so only what is replayed can be shown.
  gap() {
    log.replaceChildren();
    showWaiting();
  },
  alert: loose,
  notice: loose,
  error: loose,
};

function show(event) {
  const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
  renderers[event.type]?.(event);
  if (log.children.length > MAX_CARDS) log.querySelector("section:not(:has(.verdict))")?.remove();
  if (atEnd) log.scrollTop = log.scrollHeight;
}

// Steps that another process left waiting, or whose events are too old to be replayed.
async function showWaiting() {
  for (const waiting of await (await request("/v1/approvals")).json()) {
    if (!find(`step-${waiting.id}`)) show({ type: "approval", ...waiting });
  }
}

function setStatus(text, trouble = false) {
  status.textContent = text;
  status.classList.toggle("trouble", trouble);
}

// EventSource cannot send a token, so this reads the stream itself.
async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const complete = (rest + chunk.value).split("\n");
    rest = complete.pop();
    yield* complete;
  }
}

async function follow() {
  let lastId = "";
  for (;;) {
    try {
      const response = await request("/v1/events", { headers: { "Last-Event-ID": lastId } });
      setStatus("Connected");
      showWaiting();
      let id = lastId;
      for await (const line of lines(response)) {
        if (line.startsWith("id: ")) id = line.slice(4);
        if (line.startsWith("data: ")) {
          lastId = id;
          show(JSON.parse(line.slice(6)));
        }
      }
    } catch (error) {
      if (error.status === 401) return setStatus("No token: open the link that “assistant serve” printed.", true);
    }
    setStatus("Reconnecting…", true);
    await new Promise((resume) => setTimeout(resume, 1000));
  }
}

form.onsubmit = async (event) => {
  event.preventDefault();
  const text = input.value.trim();
  input.value = "";
  log.scrollTop = log.scrollHeight;
  if (text && !(await post("/v1/instructions", { text }))) input.value ||= text;
};
find("stop").onclick = () => post("/v1/cancel", {});
onhashchange = () => location.reload();
takeToken();
follow();
