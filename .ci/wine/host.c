/* Built as git.exe and sh.exe, this runs Linux's program of that name for a test under Wine.
 * Wine's pipes do not reach a Linux process, so its input and output go through files. */
#include <direct.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

typedef LONG(WINAPI *Spawn)(char *const arguments[], int wait);

/* Wine's drive Z: is Linux's root. In a script, a backslash is no separator. */
static char *for_linux(const wchar_t *wide, int is_script) {
  int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
  char *text = malloc(size), *end = text;
  WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
  for (const char *at = text; *at; at++) {
    if (!strncmp(at, "Z:/", 3) || !strncmp(at, "Z:\\", 3)) at += 2;
    *end++ = *at == '\\' && !is_script ? '/' : *at;
  }
  *end = 0;
  return text;
}

static void copy(FILE *from, FILE *to) {
  char buffer[4096];
  for (size_t length; (length = fread(buffer, 1, sizeof buffer, from));) fwrite(buffer, 1, length, to);
  fclose(from);
  fclose(to);
}

int wmain(int count, wchar_t **arguments, wchar_t **variables) {
  int variable_count = 0, length = 0;
  while (variables[variable_count]) variable_count++;
  char **words = calloc(count + variable_count + 9, sizeof *words);
  words[length++] = "/bin/sh";
  words[length++] = "-c";
  words[length++] = "exec <\"$1\" >\"$2\" 2>\"$3\" && cd \"$4\" && shift 4 && exec env -i PATH=\"$PATH\" \"$@\"";
  words[length++] = "sh";
  wchar_t files[3][MAX_PATH];
  for (int stream = 0; stream < 3; stream++) {
    _setmode(stream, _O_BINARY);
    GetTempFileNameW(L"" SCRATCH, L"io", 0, files[stream]);
    words[length++] = for_linux(files[stream], 0);
  }
  words[length++] = for_linux(_wgetcwd(NULL, 0), 0);
  for (; *variables; variables++) {
    if (**variables != L'=' && _wcsnicmp(*variables, L"PATH=", 5)) words[length++] = for_linux(*variables, 0);
  }
  words[length++] = PROGRAM;
  for (int n = 1; n < count; n++) {
    int is_script = !strcmp(PROGRAM, "sh") && arguments[n - 1][0] == L'-' && wcschr(arguments[n - 1], L'c');
    words[length++] = for_linux(arguments[n], is_script);
  }

  copy(stdin, _wfopen(files[0], L"wb"));
  Spawn spawn = (Spawn)(void *)GetProcAddress(GetModuleHandleW(L"ntdll"), "__wine_unix_spawnvp");
  LONG status = spawn(words, 1);
  copy(_wfopen(files[1], L"rb"), stdout);
  copy(_wfopen(files[2], L"rb"), stderr);
  for (int stream = 0; stream < 3; stream++) DeleteFileW(files[stream]);
  return status;
}
