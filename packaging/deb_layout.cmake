# Run by CPack on the staged files, to put them where Debian looks for them.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
file(RENAME ${share}/doc/lapwing/LICENSE ${share}/doc/lapwing/copyright)
file(CREATE_LINK copyright ${share}/doc/lapwing/LICENSE SYMBOLIC)
execute_process(COMMAND gzip -9n ${share}/man/man1/lapwing.1 COMMAND_ERROR_IS_FATAL ANY)
