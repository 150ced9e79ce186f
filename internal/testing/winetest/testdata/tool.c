// Stands in for a compiler, and for the programs that it builds. Its first argument says what to do.
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

static WCHAR self[1000];

static void put(FILE *to, const char *format, const WCHAR *text) {
  char utf8[4000] = "";
  if (text) WideCharToMultiByte(CP_UTF8, 0, text, -1, utf8, sizeof utf8, NULL, NULL);
  fprintf(to, format, utf8);
}

static HANDLE spawn(const WCHAR *command) {
  STARTUPINFOW startup = {sizeof startup};
  PROCESS_INFORMATION child;
  if (!CreateProcessW(self, wcsdup(command), NULL, NULL, FALSE, 0, NULL, NULL, &startup, &child)) exit(9);
  return child.hProcess;
}

// As in compiler-rt, a colon ends an option's value unless that is quoted, and the last one counts.
static FILE *sanitizerLog(void) {
  WCHAR *path = NULL, name[1000];
  for (WCHAR *at = wcsdup(_wgetenv(L"ASAN_OPTIONS")); (at = wcsstr(at, L"log_path=")); ) path = at += 9;
  if (*path == '"' || *path == '\'') *wcschr(path + 1, *path) = 0, path++;
  else path[wcscspn(path, L" ,:")] = 0;
  _snwprintf(name, 1000, L"%ls.prog.exe.%lu", path, GetCurrentProcessId());
  return _wfopen(name, L"w");
}

int wmain(int count, WCHAR **args) {
  const WCHAR *verb = count > 1 ? args[1] : L"";
  GetModuleFileNameW(NULL, self, 1000);
  _setmode(1, _O_BINARY);
  if (!wcscmp(verb, L"-v")) return puts("clang version 20.1.8") < 0;
  if (!wcscmp(verb, L"exit")) return _wtoi(args[2]);
  if (!wcscmp(verb, L"env")) return put(stdout, "%s=", args[2]), put(stdout, "%s\n", _wgetenv(args[2])), 0;
  if (!wcscmp(verb, L"export")) return put(_wfopen(_wgetenv(args[2]), L"a"), "%s\n", args[3]), 0;
  if (!wcscmp(verb, L"middle")) return !spawn(L"tool hold");
  if (!wcscmp(verb, L"hold")) { // the file goes when the process does
    CreateFileW(L"held", GENERIC_WRITE, FILE_SHARE_READ, NULL, CREATE_NEW, FILE_FLAG_DELETE_ON_CLOSE, NULL);
    verb = L"hang";
  }
  if (!wcscmp(verb, L"orphan")) {
    WaitForSingleObject(spawn(L"tool middle"), INFINITE);
    while (GetFileAttributesW(L"held") == INVALID_FILE_ATTRIBUTES) Sleep(20);
    fclose(fopen("orphaned", "w"));
    verb = count > 2 ? args[2] : L"";
  }
  if (!wcscmp(verb, L"hang")) Sleep(600000);
  if (!wcscmp(verb, L"overflow")) {
    FILE *log = sanitizerLog();
    put(log, "==1==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x12 at pc 0x7ff6 bp 0x1 sp 0x1\nWRITE of size 1 at 0x12 thread T0\n"
             "    #0 0x7ff6 in push %s:2:5\n\n", args[2]);
    put(log, "SUMMARY: AddressSanitizer: heap-buffer-overflow %s:2:5 in push\n", args[2]);
    return 0;
  }
  for (int i = 1; i < count; i++) {
    put(stdout, "<%s>", args[i]);
    if (!wcscmp(args[i - 1], L"-o")) CopyFileW(self, args[i], FALSE);
    if (wcsstr(args[i], L"broken.c")) return put(stdout, "\n%s:2:5: error: expected ';'\n", args[i]), 1;
  }
  return puts("") < 0;
}
