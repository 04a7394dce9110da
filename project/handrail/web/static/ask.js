// Sends a request to the server. On failure, throws an error whose message can be shown.
export async function ask(address, options = {}) {
  let response;
  try {
    response = await fetch(address, { ...options, headers: { "X-Handrail": "script" } });
  } catch {
    throw new Error("the server has stopped. Run handrail serve, and open its new link.");
  }
  // A refusal comes as plain text, unless it is a page that shows what was refused.
  const isPage = response.status === 409 && response.headers.get("Content-Type").includes("html");
  if (!response.ok && !isPage) throw new Error(await response.text());
  return response;
}
