// The address is the whole state of the reader: #/VIEW?PARAMETERS, where `at` is the open anchor.

export function here() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { view: view || "search", parameters: Object.fromEntries(new URLSearchParams(query)) };
}

export const queryString = (parameters) =>
  String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));

export const link = (view, parameters = {}) => `#/${view}?${queryString(parameters)}`.replace(/\?$/, "");

/** The present view, with some parameters changed. */
export const linkHere = (changes) => link(here().view, { ...here().parameters, ...changes });
