// Keeps Back as it is on any site. It runs before Streamlit does, as the server puts it in every page's head.
(() => {
  // Streamlit adds an entry whenever the server changes the address, even to tidy it. Allow one for each thing done.
  let acted = false;
  for (const kind of ["click", "pointerup", "keydown", "change", "drop"]) {
    addEventListener(kind, () => (acted = true), true);
  }
  const push = history.pushState.bind(history);
  history.pushState = (...entry) => {
    if (acted) push(...entry);
    else history.replaceState(...entry);
    acted = false;
  };

  // To the server, Back looks like a click that carries an outdated address. This tells them apart; link.py removes it.
  addEventListener("popstate", () => {
    const address = new URL(location);
    address.searchParams.set("_restored", "1");
    history.replaceState(history.state, "", address);
    acted = false;
  });
})();
