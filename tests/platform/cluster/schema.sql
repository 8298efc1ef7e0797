CREATE TABLE events(id INTEGER PRIMARY KEY, batch INTEGER, user TEXT, message TEXT);
CREATE TABLE filters(batch INTEGER PRIMARY KEY, filter BLOB);
CREATE VIRTUAL TABLE batches USING bloom_index;
CREATE VIRTUAL TABLE users USING bloom_set(n=1000);
CREATE VIRTUAL TABLE events_fast USING bloom_skip(events, user, substrings(message), rows=64)
