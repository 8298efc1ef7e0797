# Compares JSON containment with PostgreSQL's. tests/README.md describes the target.

.PHONY: test-postgres

.SECONDEXPANSION:
$(BUILD)/compare-with-postgres: $$(call parts_of,tests/platform/postgres/compare)
	$(QUIET)$(TEST_LINK)

test-postgres: $(LIBRARY) $(BUILD)/compare-with-postgres ## compare JSON searches with a PostgreSQL server, which it installs
	@ext/deps install postgres
	@echo $(BUILD)/compare-with-postgres | LIBRARY='$(abspath $(LIBRARY))' tests/support/run-each env
