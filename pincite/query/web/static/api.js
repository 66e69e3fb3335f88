import { h } from "./dom.js";
import { queryString } from "./route.js";

export async function request(path, parameters, signal) {
  const token = sessionStorage.getItem("token");
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(`api/${path}?${queryString(parameters)}`, { headers, signal }).catch(() => {
    throw new Error("The server does not answer. Is `pincite serve` still running?");
  });
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({ error: `The server failed (${response.status}).` }));
  throw Object.assign(new Error(reply.error), { status: response.status });
}

export const get = async (...call) => (await request(...call)).json();

/** An element that says it is waiting, and then holds what `make` returns, or what went wrong. */
export function loading(waiting, make) {
  const holder = h("div", { "aria-busy": "true" }, h("p.state.waiting", { role: "status" }, waiting));
  const retry = () => holder.replaceWith(loading(waiting, make));
  make()
    .catch((error) => (error.status === 401 ? signIn(error) : failed(error, retry)))
    .then((content) => {
      holder.replaceChildren(...h("div", content).childNodes);
      holder.removeAttribute("aria-busy");
      holder.dispatchEvent(new Event("filled", { bubbles: true }));
    });
  return holder;
}

const failed = (error, retry) =>
  h("div.state.error", { role: "alert" }, h("p", error.message), h("button", { onclick: retry }, "Try again"));

function signIn(error) {
  const token = h("input", { type: "password", "aria-label": "Token", required: true, pattern: "[ -~]+" });
  const onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.setItem("token", token.value);
    location.reload();
  };
  return h("form.state", { onsubmit }, h("p", error.message), h("div.row", token, h("button.primary", "Open")));
}
