// A sign-in link has its token in the fragment, which only this script gets to see.

function useLink() {
  const form = document.getElementById("sign-in");
  form.elements.token.value = location.hash.slice(1);
  if (form.elements.token.value) {
    history.replaceState(null, "", location.pathname);
    form.submit();
    form.elements.token.value = "";
  }
}
addEventListener("hashchange", useLink);
useLink();
