// Asks the server. A failure is thrown in words that are fit to show.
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
