# At delivery, in place of score.sieve: file what Rspamd or the spamd listener has marked as spam.
require ["fileinto", "mailbox", "special-use"];

if header :is ["X-Spam-Flag", "X-Spam"] "YES" {
  fileinto :specialuse "\\Junk" :create "Junk";
  stop;
}
