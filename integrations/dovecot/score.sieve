# At delivery: add the X-Spam-* headers, and file spam into Junk.
require ["vnd.dovecot.filter", "fileinto", "mailbox", "special-use"];

filter "mailtailor-filter";

if header :contains "X-Spam-Status" "tests=MAILTAILOR_SPAM" {
  fileinto :specialuse "\\Junk" :create "Junk";
  stop;
}
