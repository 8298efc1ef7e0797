-- The same keys give the same bytes on every platform and in every encoding.
.read tests/functions/common/check_golden_filters.sql
--> 34|34|34|34
--> 1|1|832
--> 34|34|34|1

.open :memory:
.load ./bloom
PRAGMA encoding = 'UTF-16le';
.read tests/functions/common/check_golden_filters.sql
--> 34|34|34|34
--> 1|1|832
--> 34|34|34|1

.open :memory:
.load ./bloom
PRAGMA encoding = 'UTF-16be';
.read tests/functions/common/check_golden_filters.sql
--> 34|34|34|34
--> 1|1|832
--> 34|34|34|1
