# `make abi` records the libraries' interfaces, which test/abi/stable.host.sh then holds them to.

.PHONY: abi
abi: all
	for library in $(BUILD)/lib/*.so.*; do \
		abidw --exported-interfaces-only --drop-undefined-syms --no-architecture \
			--no-corpus-path --no-comp-dir-path --no-elf-needed --no-show-locs \
			--no-parameter-names --type-id-style hash --suppressions test/abi/private.abignore \
			--out-file "test/abi/released/$${library##*/}.abi" "$$library" || exit; \
	done
