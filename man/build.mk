# The programmer's manual. A page covers several functions, and each gets a link to it.
INSTALL_STEPS += install-manual

.PHONY: install-manual
install-manual:
	install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man7" man/dat.7
	install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man3" man/*.3
	for page in $(notdir $(wildcard man/*.3)); do \
		for name in $$(sed -n '/^\.SH NAME/{n;s/ \\-.*//;s/,//g;p}' man/$$page); do \
			[ $$name.3 = $$page ] || ln -sf $$page "$(DESTDIR)$(MANDIR)/man3/$$name.3" || exit; \
		done; \
	done
