# The dat.conf that is installed. One that is already there, even as a dangling link, is the site's.

.PHONY: install-conf
install-conf:
	@target="$(DESTDIR)$(SYSCONFDIR)/dat.conf"; \
	if [ -e "$$target" ] || [ -L "$$target" ]; then \
		echo "keeping the existing $$target"; \
	else \
		install -v -D -m 644 conf/dat.conf "$$target"; \
	fi

INSTALL_STEPS += install-conf
