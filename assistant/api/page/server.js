// Talks to the assistant: requests with the token, and the stream of events.

// A fragment is never sent to a server; a cookie would be sent to every other port of this machine.
export function takeToken() {
  const given = location.hash.match(/^#token=(.+)/);
  if (given) sessionStorage.setItem("token", decodeURIComponent(given[1]));
  history.replaceState(null, "", "/");
}

// A refusal is thrown with its `status`.
export async function request(path, { body, headers } = {}) {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: { Authorization: `Bearer ${sessionStorage.getItem("token")}`, ...headers },
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => null);
  throw Object.assign(new Error(refusal?.error.message ?? response.statusText), { status: response.status });
}

// Yields [id, event]. EventSource cannot send a token, so this reads the stream itself.
export async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let id = "";
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const line of lines) {
      if (line.startsWith("id: ")) id = line.slice(4);
      if (line.startsWith("data: ")) yield [id, JSON.parse(line.slice(6))];
    }
  }
}
