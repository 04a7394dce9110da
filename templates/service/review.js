// The review page calls the same API as any other client. The token stays in its field: there is
// no cookie for another site to use. Text from a customer or a model is only ever set as text.

const byId = (id) => document.getElementById(id);

async function call(path, body) {
  try {
    const response = await fetch(path, {
      method: body ? "POST" : "GET",
      headers: {
        Authorization: `Bearer ${byId("token").value.trim()}`,
        "Content-Type": "application/json",
      },
      body: JSON.stringify(body),
    });
    if (response.status === 401) return { detail: "That is no reviewer's token. Check it." };
    return await response.json();
  } catch {
    return { detail: "No answer came from the service. Try again: a repeat is harmless." };
  }
}

function show(approval) {
  const card = byId("approval").content.firstElementChild.cloneNode(true);
  const part = (selector) => card.querySelector(selector);
  part("legend").textContent = `${approval.tool} for ${approval.thread_id}`;
  part("blockquote").textContent = approval.request;
  part(".expires").textContent = `Expires ${new Date(approval.expires_at).toLocaleString()}`;

  const edits = new Map();
  for (const [name, value] of Object.entries(approval.arguments)) {
    const isText = typeof value === "string";
    const label = document.createElement("label");
    const field = document.createElement("textarea");
    field.rows = 1;
    field.value = isText ? value : JSON.stringify(value);
    const shown = field.value;
    field.oninput = () => {
      if (field.value === shown) edits.delete(name);
      else edits.set(name, isText ? field.value : fromJson(field.value));
      part(".approve").textContent = edits.size ? "Approve with my changes" : "Approve";
    };
    label.append(name, field);
    part(".arguments").append(label);
  }

  async function decide(decision) {
    part("fieldset").disabled = true;
    const answer = await call(`approvals/${approval.id}`, decision);
    part("[role=status]").textContent = answer.detail;
    part("fieldset").disabled = "won" in answer;
  }
  part(".approve").onclick = () => {
    const edited = { ...approval.arguments, ...Object.fromEntries(edits) };
    decide(edits.size ? { action: "edit", arguments: edited } : { action: "approve" });
  };
  part(".reject").onclick = () => decide({ action: "reject", feedback: part(".feedback").value });
  return card;
}

// What does not parse is sent as text, and the service says what it wanted instead.
function fromJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

byId("sign-in").onsubmit = async (event) => {
  event.preventDefault();
  const { approvals = [], more, detail } = await call("approvals");
  const rest = more ? " More will be shown once these are decided." : "";
  byId("summary").textContent = detail ?? `${approvals.length} waiting.${rest}`;
  byId("approvals").replaceChildren(...approvals.map(show));
};
