# A message has been put into Junk.
require ["vnd.dovecot.pipe", "copy", "environment", "imapsieve"];

# A migration or a sync tool uploads what a filter once filed there. That is nobody's label.
if allof (environment :is "imap.cause" "APPEND", header :is ["X-Spam-Flag", "X-Spam"] "YES") {
  stop;
}

pipe :copy "mailtailor-filter" ["--learn", "spam"];
