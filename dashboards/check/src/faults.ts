/** Lists what is wrong with the panels on the page. It runs in the browser, and so uses nothing from outside itself. */
export function findFaults(): string[] {
  const faults: string[] = [];
  for (const panel of document.querySelectorAll<HTMLElement>('[data-panel]')) {
    const found = new Set<string>();
    const grid = panel.querySelector('[role=grid]');
    if (grid && grid.scrollWidth > grid.clientWidth + 1) {
      found.add(`its columns need ${grid.scrollWidth} px, and it has ${grid.clientWidth}`);
    }
    if (Number(panel.querySelector<HTMLElement>('[data-frames]')?.dataset.frames) > 1) {
      found.add('its queries do not merge into one table');
    }
    for (const { textContent } of panel.querySelectorAll('[role=columnheader]')) {
      if (/^(Value( #\w+)?|Time|__name__)?$/.test(textContent.trim())) {
        found.add(`a column has no name of its own: "${textContent}"`);
      }
    }
    for (const part of panel.querySelectorAll('h2, [role=columnheader] *, [role=gridcell], [role=gridcell] *')) {
      if (part.clientWidth > 0 && part.scrollWidth > part.clientWidth + 1) {
        found.add(`"${part.textContent}" is cut`);
      }
    }
    if (/^\W*$/.test(panel.querySelector('[data-empty]')?.textContent ?? 'not empty')) {
      found.add('it is empty, and does not say what that means');
    }
    faults.push(...[...found].map((fault) => `${panel.dataset.panel}: ${fault}`));
  }
  return faults;
}
