// Light or dark: the system's choice, until the person makes their own.
const STORED = "pawl.theme";

export function restoreTheme(): void {
  const theme = localStorage.getItem(STORED);
  if (theme) document.documentElement.dataset.theme = theme;
}

export function switchTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const { dataset } = document.documentElement;
  dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
  if (dataset.theme !== system) return localStorage.setItem(STORED, dataset.theme);
  delete dataset.theme;
  localStorage.removeItem(STORED);
}
