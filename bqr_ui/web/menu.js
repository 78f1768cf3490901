// On a phone the menu covers the page, so picking a page closes it.

const PHONE = matchMedia("(max-width: 768px)");

addEventListener("click", ({ target }) => {
  if (PHONE.matches && target.closest?.(".st-key-menu a")) {
    document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click();
  }
});

export default function () {}
