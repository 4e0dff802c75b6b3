# At delivery: record the verdict, add the X-Spam-* headers, and file spam into Junk.
require ["vnd.dovecot.filter", "fileinto", "mailbox", "special-use"];

filter "mailtailor-filter" ["--deliver"];

# In watch-only mode a message keeps the headers that it came with, even another site's verdict.
if allof (header :contains "X-Spam-Status" "tests=MAILTAILOR_SPAM",
          not header :contains "X-Spam-Mailtailor" "watch-only") {
  fileinto :specialuse "\\Junk" :create "Junk";
  stop;
}
