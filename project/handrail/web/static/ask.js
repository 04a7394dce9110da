// Sends a request to the server. On failure, throws an error whose message can be shown.
export async function ask(address, options = {}) {
  let response;
  try {
    response = await fetch(address, { ...options, headers: { "X-Handrail": "script" } });
  } catch {
    throw new Error("the server has stopped. Run handrail serve, and open its new link.");
  }
  if (!response.ok) throw new Error(await response.text());
  return response;
}
