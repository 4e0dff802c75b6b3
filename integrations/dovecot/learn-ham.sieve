# A message has left Junk. That is a rescue, unless it went to Trash or to more junk.
require ["vnd.dovecot.pipe", "copy", "environment", "imapsieve", "regex", "special-use", "variables"];

if environment :matches "imap.mailbox" "*" {
  set "folder" "${1}";
}

if anyof (specialuse_exists "${folder}" "\\Trash", specialuse_exists "${folder}" "\\Junk") {
  stop;
}

# Mail programs also make such folders by themselves, without a special use.
# scripts/write_sieve.py writes all but the last of these lines.
if string :comparator "i;ascii-casemap" :regex "${folder}" [
  "(^|[./])(Trash|Bin|Deleted Items|Deleted Messages|Deleted)([./]|$)",
  "(^|[./])(Snippermandjie|العناصر المحذوفة|مُهملات|المهملات|Papelera)([./]|$)",
  "(^|[./])(Səbət|(С|с)метніца|(И|и)зтрити елементи|(И|и)зтрити|(К|к)ошче)([./]|$)",
  "(^|[./])(ডাস্টবিন|Kest|Pod-lastez|Smeće|Elements suprimits)([./]|$)",
  "(^|[./])(Paperera|Molwuj|Odstraněná pošta|Odstraněné položky|Koš)([./]|$)",
  "(^|[./])(Sbwriel|Slettet post|Slettede elementer|Slettede beskeder|Papirkurv)([./]|$)",
  "(^|[./])(Gelöschte Elemente|Gelöschte Objekte|Papierkorb|Gelöscht|Papjernik)([./]|$)",
  "(^|[./])((Δ|δ)ιαγραμμένα|(Κ|κ)άδος απορριμμάτων|(Κ|κ)άδος|(Α|α)πορρίμματα|(Κ|κ)άδος Απορριμάτων)([./]|$)",
  "(^|[./])(Rubujo|Elementos eliminados|Elementos borrados|Basura|Kustutatud üksused)([./]|$)",
  "(^|[./])(Kustutatud|Prügikast|Zakarrontzia|موارد حذف شده|سطل زباله)([./]|$)",
  "(^|[./])(اشغال دانی|زباله‌دان|Poistetut|Roskakori|Skrell)([./]|$)",
  "(^|[./])((É|é)léments supprimés|Corbeille|Jiskefet|Bruscar|Bosca bruscair)([./]|$)",
  "(^|[./])(An sgudal|Papeleira|Lixo|פריטים שנמחקו|אשפה)([./]|$)",
  "(^|[./])(हटाए गए आइटम|ट्रैश|रद्दी|Izbrisane stavke|Otpad)([./]|$)",
  "(^|[./])(Törölt elemek|Kuka|(Ա|ա)ղբարկղ|Corbe a papiro|Item Terhapus)([./]|$)",
  "(^|[./])(Item Dihapus|Pesan Terhapus|Tong Sampah|Surat Terhapus|Rusl)([./]|$)",
  "(^|[./])(Posta eliminata|Elementi eliminati|Cestino|ゴミ箱|削除済みアイテム)([./]|$)",
  "(^|[./])(ごみ箱|(Უ|უ)რნა|(Წ|წ)აშლილი|Iḍuman|(Қ|қ)оқыс шелегі)([./]|$)",
  "(^|[./])(ធុងសំរាម|휴지통|지운 메일함|지운 편지함|(Ç|ç)op)([./]|$)",
  "(^|[./])(زبڵدان|Poubelle|Panaikinti elementai|(Š|š)iukšliadėžė|(Š|š)iukšlinė)([./]|$)",
  "(^|[./])(Izdzēstie vienumi|Miskaste|Atkritne|Papīrgrozs|(К|к)орпа)([./]|$)",
  "(^|[./])(ചവറ്റുകുട്ട|(Х|х)огийн сав|कचरा पेटी|Item Dipadam|Sampah)([./]|$)",
  "(^|[./])(Søppel|Slettet|रद्दी टोकरी|Verwijderde items|Prullenmand)([./]|$)",
  "(^|[./])(Prullenbak|Sletta|Elementy usunięte|Usunięte wiadomości|Kosz)([./]|$)",
  "(^|[./])(کثافت دانۍ|Itens Excluídos|Itens Eliminados|Itens Apagados|Caixote do Lixo)([./]|$)",
  "(^|[./])(Lixeira|Reciclagem|Chanaster da palpiri|Elemente șterse|Articole șterse)([./]|$)",
  "(^|[./])(Coș de gunoi|Gunoi|(У|у)даленные|(У|у)далённые|(К|к)орзина)([./]|$)",
  "(^|[./])(ඉවතලන බඳුන|Odstránené položky|Odpadkový kôš|Kôš|Izbrisano)([./]|$)",
  "(^|[./])(Smetnjak|Smeti|Hedhurina|(О|о)тпад|(С|с)меће)([./]|$)",
  "(^|[./])(Borttaget|Borttagna objekt|Borttagna meddelanden|Papperskorgen|Papperskorg)([./]|$)",
  "(^|[./])(குப்பை|รายการที่ถูกลบ|รายการที่ลบ|ถังขยะ|እንዳጉሓፍ)([./]|$)",
  "(^|[./])(Silinmiş Öğeler|(Ç|ç)öp Kutusu|(Ç|ç)öp|ئەخلەت|(В|в)идалені)([./]|$)",
  "(^|[./])((С|с)мітник|(К|к)ошик|ردی کی ٹوکری|Chiqitdon|Savat)([./]|$)",
  "(^|[./])(Mục đã xóa|Thùng rác|已删除|刪除的郵件|已刪除項目)([./]|$)",
  "(^|[./])(已刪除的郵件|垃圾箱|废纸篓|废件箱|垃圾桶)([./]|$)",
  "(^|[./])(已删除邮件|Junk|Spam|Junk Email|Junk Mail)([./]|$)",
  "(^|[./])(Bulk Mail|البريد الإلكتروني غير الهام|البريد غير الهام|البريد العشوائي|الرسائل العشوائية)([./]|$)",
  "(^|[./])(الرسائل غير المرغوب فيها|غير المرغوب|Puxarra|(С|с)пам|(Н|н)ежелана имейл поща)([./]|$)",
  "(^|[./])((Н|н)ежелана поща|আজেবাজে মেইল|Stroboù|Correu no desitjat|Correu brossa)([./]|$)",
  "(^|[./])(Nevyžádaná pošta|Nevyžádaná|Sbam|Sothach|Uønsket mail)([./]|$)",
  "(^|[./])(Uønsket post|Uønsket e-mail|Spamverdacht|Unerwünscht|(Α|α)νεπιθύμητη αλληλογραφία)([./]|$)",
  "(^|[./])((Α|α)νεπιθύμητο|(Α|α)νεπιθύμητα|Spamujo|Correo no deseado|Correo electrónico no deseado)([./]|$)",
  "(^|[./])(Correo basura|Mensaje no deseado|No deseado|Rämpspost|Rämps)([./]|$)",
  "(^|[./])(Zabor-posta|هرزنامه|بیکاره|بنجل|Roskaposti)([./]|$)",
  "(^|[./])(Møsn|Courrier indésirable|Pourriel|Indésirables|Pourriels)([./]|$)",
  "(^|[./])(Net-winske|Dramhaíl|Mensaxe non desexada|Correo lixo|דואר זבל)([./]|$)",
  "(^|[./])(ספאם|זבל|जंक ईमेल|स्पैम|Bezvrijedna e-pošta)([./]|$)",
  "(^|[./])(Neželjena pošta|Levélszemét|Kéretlen|(Թ|թ)ափոն|Posta indesirate)([./]|$)",
  "(^|[./])(Email Sampah|Ruslpóstur|Posta indesiderata|Indesiderata|迷惑メール)([./]|$)",
  "(^|[./])((Ჯ|ჯ)ართი|(Ს|ს)პამი|សំបុត្រមិនល្អ|정크 메일|스팸함)([./]|$)",
  "(^|[./])(스팸 메일함|스팸|스팸 편지함|Biikêrnehatî|بێکه‌ڵک)([./]|$)",
  "(^|[./])(Nepageidaujamas el[.] paštas|(Š|š)lamštas|Brukalas|Nevēlamais e-pasts|Mēstules)([./]|$)",
  "(^|[./])((Ѓ|ѓ)убре|ആവശ്യമില്ലാത്തവ|नको असलेले कचरा संदेश|E-mel Remeh|Uønsket e-post)([./]|$)",
  "(^|[./])(Søppelpost|स्पाम|Ongewenste e-mail|Ongewenst|Uønskt e-post)([./]|$)",
  "(^|[./])(Wiadomości-śmieci|Niechciane|جنک|Lixo Eletrônico|Lixo Electrónico)([./]|$)",
  "(^|[./])(E-mail de Lixo|Correio Eletrónico Não Solicitado|Lixo eletrónico|E-mail nedorit|Corespondență nedorită)([./]|$)",
  "(^|[./])((Н|н)ежелательная почта|සුන්බුන්|Nevyžiadaná pošta|Neželena e-pošta|Neželena pošta)([./]|$)",
  "(^|[./])(Vsiljena pošta|Neželeno|Neželena sporočila|Të padëshiruar|Të pavlerë)([./]|$)",
  "(^|[./])(Neželjena e-pošta|(Н|н)ежељена пошта|(Н|н)епожељно|Skräppost|Skräp)([./]|$)",
  "(^|[./])(எரிதம்|อีเมลขยะ|จดหมายขยะ|สแปม|กล่องจดหมายขยะ)([./]|$)",
  "(^|[./])(እንዳቅንጠመንጢ|Gereksiz E-posta|(Ö|ö)nemsiz E-posta|(İ|i̇)stenmeyen E-posta|(İ|i̇)stenmeyen)([./]|$)",
  "(^|[./])((Н|н)ебажана пошта|جنک میل|Email Rác|Thư rác|垃圾電郵)([./]|$)",
  "(^|[./])(垃圾邮件|垃圾信|垃圾郵件)([./]|$)",
  "(^|[./])(Junk|Spam)([ ./-]|$)"
] {
  stop;
}

pipe :copy "mailtailor-filter" ["--learn", "ham"];
