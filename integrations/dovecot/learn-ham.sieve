# A message has left Junk. That is a rescue, unless it went to Trash or to more junk.
require ["vnd.dovecot.pipe", "copy", "environment", "imapsieve", "regex", "special-use", "variables"];

if environment :matches "imap.mailbox" "*" {
  set "folder" "${1}";
}

if anyof (specialuse_exists "${folder}" "\\Trash", specialuse_exists "${folder}" "\\Junk") {
  stop;
}

# Mail programs also make such folders by themselves, without a special use.
if string :comparator "i;ascii-casemap" :regex "${folder}" [
  "(^|[./])(Trash|Bin|Deleted Items|Deleted Messages|Papierkorb|Gelöschte Elemente)([./]|$)",
  "(^|[./])(Corbeille|(É|é)léments supprimés|Papelera|Cestino|Lixeira|Prullenbak)([./]|$)",
  "(^|[./])(Kosz|(К|к)орзина|ゴミ箱)([./]|$)",
  "(^|[./])(Junk|Spam)([ ./-]|$)"
] {
  stop;
}

pipe :copy "mailtailor-filter" ["--learn", "ham"];
