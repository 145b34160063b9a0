// Draws events as cards. An event that comes twice, from the history and from the stream, is drawn once.
// Text only ever reaches the page through textContent, so nothing that was said or fetched can become markup.

const MAX_CARDS = 200;
// What the assistant does not store cannot be erased there, so it does not stay here either.
const UNSTORED_MILLISECONDS = 5 * 60 * 1000;

export const find = (id) => document.getElementById(id);
const log = find("log");
const part = (element, selector) => element.querySelector(`:scope > ${selector}`);
const cardOf = (event) => find(`run-${event.trace_id}`);

function make(template, properties) {
  return Object.assign(find(template).content.firstElementChild.cloneNode(true), properties);
}

// Direction overrides could make an argument read as something else.
export function write(element, text) {
  element.textContent = text.replace(/[\u202a-\u202e\u2066-\u2069]/g, "\ufffd");
  return element;
}

function expire(element) {
  element.classList.add("unstored");
  setTimeout(() => element.remove(), UNSTORED_MILLISECONDS);
}

function message(event) {
  const element = log.appendChild(write(make("message"), event.text));
  element.classList.add(event.type);
  expire(element);
}

function step(event, card, state) {
  const steps = part(find(`step-${event.parent}`) ?? card, ".steps");
  const element = find(`step-${event.id}`) ?? steps.appendChild(make("step", { id: `step-${event.id}` }));
  Object.assign(element.dataset, { state, tool: event.tool });
  write(part(element, "b"), event.tool);
  write(part(element, ".state"), state).hidden = false;
  write(part(element, ".result"), event.result ?? "").hidden = false;
  part(element, ".verdict")?.remove();
  if (event.args) {
    const line = ([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`;
    write(part(element, ".args"), Object.entries(event.args).map(line).join("\n"));
  }
  return element;
}

// Says each thing once: a result that the answer quotes goes, but a denial and a program's output stay with their step.
function answer(event, card) {
  let text = event.text;
  for (const element of card.querySelectorAll(".step")) {
    const result = part(element, ".result");
    const staysWithStep = element.dataset.tool === "shell" || element.dataset.state === "denied";
    if (staysWithStep && text === result.textContent) text = "";
    result.hidden = text.includes(result.textContent);
    if (element.dataset.state === "denied") part(element, ".state").hidden = result.textContent !== "";
  }
  write(part(card, ".answer"), text).classList.remove("draft");
  write(part(card, ".sources"), (event.sources ?? []).map((source) => `Source: ${source}`).join("\n"));
  const didNothing = event.by_model && !event.actions.length;
  write(part(card, ".outcome"), didNothing ? "No action taken" : "");
  card.dataset.answered = "yes";
}

const ofRun = {
  instruction(event, card) {
    write(part(card, "h2"), event.text);
    write(part(card, ".outcome"), "");
  },
  plan: (event, card) => write(part(card, ".plan"), `Plan: ${event.steps.join(" → ")}`),
  tool_call: (event, card) => step(event, card, "running"),
  resumed: (event, card) => step(event, card, "running"),
  tool_result: (event, card) => step(event, card, event.status),
  approval(event, card) {
    const verdict = step(event, card, "waiting").appendChild(make("verdict"));
    Object.assign(verdict.dataset, { step: event.id, run: event.trace_id });
    write(part(verdict, ".reason"), event.reason);
  },
  delta(event, card) {
    const draft = part(card, ".answer");
    write(draft, (draft.classList.contains("draft") ? draft.textContent : "") + event.text).classList.add("draft");
  },
  answer,
  question: answer,
  ignored(event, card) {
    if (!event.addressed) write(part(card, ".outcome"), `Ignored: ${event.reason}`);
    expire(card);
  },
  finished(event, card) {
    if (event.outcome === "canceled" && !card.dataset.answered) write(part(card, ".outcome"), "Stopped.");
  },
  erased(event, card) {
    card.replaceWith(write(make("message", { className: "erased" }), "Forgotten."));
    for (const element of log.querySelectorAll(".unstored")) element.remove();
  },
};

const ofNoRun = {
  notice: message,
  error: message,
  progress(event) {
    const element = find(`step-${event.id}`);
    const share = event.total ? ` ${Math.round((100 * event.done) / event.total)}%` : "";
    if (element?.dataset.state === "running") write(part(element, ".state"), event.text + share);
  },
};

export function show(event) {
  const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
  if (event.type === "instruction" && !cardOf(event)) {
    log.append(make("card", { id: `run-${event.trace_id}`, className: "run" }));
  }
  if (cardOf(event)) ofRun[event.type]?.(event, cardOf(event));
  else ofNoRun[event.type]?.(event);
  if (log.children.length > MAX_CARDS) log.querySelector("section:not(:has(.verdict))")?.remove();
  if (atEnd) scrollToEnd();
}

export function showOnly(events) {
  log.replaceChildren();
  events.forEach(show);
}

export function scrollToEnd() {
  log.scrollTop = log.scrollHeight;
}
