// A sign-in link has its token in the fragment, which only this script gets to see.

import { send } from "./forms.js";

const form = document.getElementById("sign-in");

function useLink() {
  form.elements.token.value = location.hash.slice(1);
  // A link that went by mail waits for a click, since mail scanners open links and run scripts.
  if (form.elements.token.value && "sendAtOnce" in form.dataset) {
    history.replaceState(null, "", location.pathname);
    send(form);
    form.elements.token.value = "";
  }
}
addEventListener("hashchange", useLink);
useLink();
