const { dataset } = document.documentElement;

function remembering(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {
    // Where storage is switched off, a choice lasts as long as the page.
  }
}

remembering((storage) => {
  dataset.theme = storage.getItem("theme") ?? "";
});

/** The page follows the system until this is called. */
export function toggleTheme(): void {
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const theme = isDark ? "light" : "dark";
  dataset.theme = theme;
  remembering((storage) => storage.setItem("theme", theme));
}
