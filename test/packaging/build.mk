# Checks that are too heavy for every run. See docs/install.md.

.PHONY: package-test
package-test: deb
	test/packaging/upgrade $(BUILD)/deb
