# Runs the tests on other CPUs and on Windows. ext/INSTALL.md lists the platforms.

PLATFORMS ?= arm64 s390x i386 windows

.PHONY: test-cross

test-cross: have-headers ## check the stored bytes on ARM, s390x, 32-bit x86 and Windows; installs emulators
	@ext/deps install cross
	@BUILD='$(BUILD)' ONLY='$(ONLY)' tests/platform/cross/run $(PLATFORMS)
