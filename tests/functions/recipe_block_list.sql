-- sql/block_list.sql takes, reports or refuses every line of a list, as lists are published.
.read tests/functions/common/block_list_steps.sql

.read client.sql
--> Error: CHECK constraint failed: the filter's file is missing
.read drop_client.sql

.read publish.sql
--> Error: CHECK constraint failed: the list is missing or empty
--> Error: CHECK constraint failed: found no entries in the first column

-- A byte order mark, stray blanks, quotes, empty rows, each kind of line end, and none at the end.
-- Names come first, and are no header.
INSERT INTO list VALUES (char(65279) || 'Ads.Example.COM. ' || char(13, 10, 13, 10, 9) || ' "192.0.2.10"' ||
  char(160, 13) || '  ' || char(10) || ',,' || char(10) || '''_dmarc.xn--bcher-kva.xn--p1ai''' || char(8203, 10) ||
  'ads.example.com' || char(10) || '" 3.com "');
.read publish.sql
--> the filter of 4 entries takes 0 KB
SELECT * FROM published;
--> 192.0.2.10 3.com _dmarc.xn--bcher-kva.xn--p1ai ads.example.com

-- Comments, with a backslash, a quote and Latin-1 in them.
INSERT INTO list VALUES ('# C:\new "list' || x'A9E9' || '
; 192.0.2.9
  ! no.example.com
"# from a spreadsheet",
a.example.com# why
b.example.com ! why ## not
192.0.2.1 # not 192.0.2.8
198.51.100.0/24 ; SBL1');
.read publish.sql
--> the filter of 4 entries takes 0 KB
SELECT * FROM published;
--> 192.0.2.1 198.51.100.0/24 a.example.com b.example.com

-- A hosts file blocks its names, and neither its addresses nor the machine's own names.
INSERT INTO list VALUES ('127.0.0.1	localhost localhost.localdomain first.example.com
255.255.255.255 broadcasthost
::1 ip6-loopback
fe80::1%lo0 localhost
ff02::2 ip6-allrouters
0.0.0.0 0.0.0.0
0.0.0.0		A.example.com	 b.example.com # no.example.com
127.0.0.1   c.example.com; no.example.com
:: d.example.com
0 e.example.com
0.0.0.0,f.example.com
0.0.0.0;g.example.com
0.0.0.0 192.0.2.1
0.0.0.0 ip6-ads.example.com');
.read publish.sql
--> line 1, 'localhost': left out as a header
--> line 1, 'localhost.localdomain': left out as a header
--> line 2, 'broadcasthost': left out as a header
--> line 3, 'ip6-loopback': left out as a header
--> line 4, 'localhost': left out as a header
--> line 5, 'ip6-allrouters': left out as a header
--> line 6, '0.0.0.0': left out as a header
--> the filter of 10 entries takes 0 KB
SELECT * FROM published;
--> 192.0.2.1 a.example.com b.example.com c.example.com d.example.com e.example.com f.example.com first.example.com g.example.com ip6-ads.example.com

-- A title, a header and more columns are reported. A network starts at its first address.
INSERT INTO list VALUES ('Blocked on 2025.01.02

IP address,Reason
192.0.2.1,"scans, spam"
192.0.2.2;bad.example.com
192.0.2.3	7
192.0.2.4 , localhost
a.example.com	192.0.2.9
192.0.2.5/32,
198.51.100.77/26
127.0.0.1
10.1.2.3/0');
.read publish.sql
--> line 1, 'Blocked on 2025.01.02': left out as a header
--> line 3, 'IP address,Reason': left out as a header
--> only the first column is read; lines with more: 5, from line 4
--> the filter of 9 entries takes 0 KB
SELECT * FROM published;
--> 0.0.0.0/0 127.0.0.1 192.0.2.1 192.0.2.2 192.0.2.3 192.0.2.4 192.0.2.5 198.51.100.64/26 a.example.com

-- Each line that cannot be read is refused, also above the first entry, and the last good filter stays.
CREATE TABLE last_good AS SELECT readfile('example_block_list.bloom') AS filter;
INSERT INTO list VALUES ('2001:db8::1
192.0.2.300
good.example.com

192.0.2.01
192.0.2
192.0.2.1.5
192.0.2.0/33
192.0.2.0/
192.0.2.0/255.255.255.0
192.0.2.1-192.0.2.9
192.0.2.1-9
192.0.2.1 - 192.0.2.9
192.0.2.1,192.0.2.9
192.0.2.1;192.0.2.9
192.0.2.0	192.0.2.255	24
0.0.0.0	0.255.255.255
0.0.0.0 255.0.0.0
192.0.2.1	a.example.com
a.example.com b.example.com
,a.example.com
a.example.com"
a.example.com##.banner
||a.example.com^
*.example.com
.example.com
https://a.example.com/
192.0.2.1:80
bücher.example
intranet
a..example.com
192.0.2.x
0.0.0.0 b.example.com c\n.example.com');
.read publish.sql
--> line 1, '2001:db8::1': IPv6 is not supported
--> line 2, '192.0.2.300': an address is four numbers up to 255 with no leading zeros, and a prefix is /0 to /32
--> line 5, '192.0.2.01': an address is four numbers up to 255 with no leading zeros, and a prefix is /0 to /32
--> line 6, '192.0.2': an address is four numbers up to 255 with no leading zeros, and a prefix is /0 to /32
--> line 7, '192.0.2.1.5': an address is four numbers up to 255 with no leading zeros, and a prefix is /0 to /32
--> line 8, '192.0.2.0/33': an address is four numbers up to 255 with no leading zeros, and a prefix is /0 to /32
--> line 9, '192.0.2.0/': an address is four numbers up to 255 with no leading zeros, and a prefix is /0 to /32
--> line 10, '192.0.2.0/255.255.255.0': an address is four numbers up to 255 with no leading zeros, and a prefix is /0 to /32
--> line 11, '192.0.2.1-192.0.2.9': write a range or a mask as networks like 192.0.2.0/24, one on a line
--> line 12, '192.0.2.1-9': write a range or a mask as networks like 192.0.2.0/24, one on a line
--> line 13, '192.0.2.1 - 192.0.2.9': write a range or a mask as networks like 192.0.2.0/24, one on a line
--> line 14, '192.0.2.1,192.0.2.9': write a range or a mask as networks like 192.0.2.0/24, one on a line
--> line 15, '192.0.2.1;192.0.2.9': write a range or a mask as networks like 192.0.2.0/24, one on a line
--> line 16, '192.0.2.0	192.0.2.255	24': write a range or a mask as networks like 192.0.2.0/24, one on a line
--> line 17, '0.0.0.0	0.255.255.255': write a range or a mask as networks like 192.0.2.0/24, one on a line
--> line 18, '0.0.0.0 255.0.0.0': write a range or a mask as networks like 192.0.2.0/24, one on a line
--> line 19, '192.0.2.1	a.example.com': either the address or the name could be meant; to block the name, put 0.0.0.0 before it
--> line 20, 'a.example.com b.example.com': the first column has more than one word
--> line 21, ',a.example.com': the first column is empty
--> line 22, 'a.example.com"': a quoted cell runs over several lines
--> line 23, 'a.example.com##.banner': a rule that hides part of a page blocks no host
--> line 24, '||a.example.com^': a URL, port, wildcard or filter rule is not a host name
--> line 25, '*.example.com': a URL, port, wildcard or filter rule is not a host name
--> line 26, '.example.com': a URL, port, wildcard or filter rule is not a host name
--> line 27, 'https://a.example.com/': a URL, port, wildcard or filter rule is not a host name
--> line 28, '192.0.2.1:80': a URL, port, wildcard or filter rule is not a host name
--> line 29, 'bücher.example': a name must be ASCII; write an international one in its xn-- form
--> line 30, 'intranet': a host name has parts between single dots, and an ending like .com
--> line 31, 'a..example.com': a host name has parts between single dots, and an ending like .com
--> line 32, '192.0.2.x': a host name has parts between single dots, and an ending like .com
--> line 33, '0.0.0.0 b.example.com c\n.example.com': a URL, port, wildcard or filter rule is not a host name
--> lines refused: 31
--> Error: CHECK constraint failed: correct or remove the refused lines

-- So it does after a list with no entries, in UTF-16, with its entries in another column, or of ranges.
INSERT INTO list VALUES ('# nothing today');
.read publish.sql
--> Error: CHECK constraint failed: found no entries in the first column
INSERT INTO list VALUES (x'FFFE61002E0063006F00');
.read publish.sql
--> Error: CHECK constraint failed: the list has NUL bytes; unpack it, or convert it from UTF-16
--> Error: CHECK constraint failed: found no entries in the first column
INSERT INTO list VALUES ('spam,a.example.com');
.read publish.sql
--> line 1, 'spam,a.example.com': a host name has parts between single dots, and an ending like .com
--> lines refused: 1
--> Error: CHECK constraint failed: found no entries in the first column
INSERT INTO list VALUES ('Start,End' || char(10) || '192.0.2.0,192.0.2.255');
.read publish.sql
--> line 1, 'Start,End': left out as a header
--> line 2, '192.0.2.0,192.0.2.255': write a range or a mask as networks like 192.0.2.0/24, one on a line
--> lines refused: 1
--> Error: CHECK constraint failed: found no entries in the first column
SELECT filter = readfile('example_block_list.bloom') FROM last_good;
--> 1
