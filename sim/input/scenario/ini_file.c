#include "input/scenario/ini_file.h"

#include "model/limits.h"

#include <ini.h>
#include <pthread.h>
#include <string.h>

/* inih ends a key at ':' too, so a colon within a key passes through it as this. */
enum { HIDDEN_COLON = '\x01' };

struct parser {
    struct stream *stream;
    struct arena *arena;
    struct ini_file *file;
    struct error *error;
    size_t bytes;
    size_t indent;      /* of the latest key */
    struct text joined; /* its value, once a further line has added to it */
    bool failed;
};

static bool is_comment_mark(char c)
{
    return c == ';' || c == '#';
}

static bool ends_here(const char *rest)
{
    rest += strspn(rest, " \t");
    return !*rest || is_comment_mark(*rest);
}

/* The closing quote of a text that opens with one, in which a doubled quote stands for one; else NULL. */
static const char *closing_quote(const char *text)
{
    if (*text != '"')
        return NULL;
    const char *quote = strchr(text + 1, '"');
    while (quote && quote[1] == '"')
        quote = strchr(quote + 2, '"');
    return quote;
}

static char *unquote(struct arena *arena, const char *open, const char *close)
{
    char *text = arena_array(arena, (size_t)(close - open), 1), *to = text;
    for (const char *from = open + 1; text && from < close; from += *from == '"' ? 2 : 1)
        *to++ = *from;
    return text;
}

static char *trimmed_copy(struct arena *arena, const char *begin, const char *end)
{
    const struct slice text = slice_trim((struct slice){begin, (size_t)(end - begin)});
    return arena_text(arena, text.text, text.length);
}

static char *read_value(struct arena *arena, const char *written)
{
    const char *end = closing_quote(written);
    if (end && ends_here(end + 1))
        return unquote(arena, written, end);
    for (end = written; *end; end++)
        if (is_comment_mark(*end) && (end == written || end[-1] == ' ' || end[-1] == '\t'))
            break;
    return trimmed_copy(arena, written, end);
}

/* NULL stands for a text that there was no memory for. */
static bool check_text(struct parser *parser, const char *text)
{
    if (!text)
        return error_no_memory(parser->error);
    return is_utf8(slice_of(text)) ||
           error_at(parser->error, stream_where(parser->stream), "the line is not UTF-8 text; save the file as UTF-8");
}

static bool add_line(struct parser *parser, bool is_header, const char *key, const char *value)
{
    const struct ini_line line = {is_header, key, value, stream_where(parser->stream)};
    return check_text(parser, key) && check_text(parser, value) &&
           (VECTOR_PUSH(parser->file->lines, line) || error_no_memory(parser->error));
}

static struct ini_line *latest_line(const struct parser *parser)
{
    return parser->file->lines.count ? &parser->file->lines.items[parser->file->lines.count - 1] : NULL;
}

static bool wants_an_item(const char *list, size_t length)
{
    return !length || list[length - 1] == ',' || list[length - 1] == '|';
}

/* inih would take every indented line for a continuation, though people indent keys too. */
static bool continues_list(const struct parser *parser, const char *line, size_t indent)
{
    const struct ini_line *key = latest_line(parser);
    return key && !key->is_header && indent > parser->indent && *line != '[' && line[strcspn(line, "=;#")] != '=' &&
           (parser->joined.bytes.count || wants_an_item(key->value, strlen(key->value)));
}

static bool continue_list(struct parser *parser, const char *line)
{
    struct text *list = &parser->joined;
    const char *items = read_value(parser->arena, line);
    if (!check_text(parser, items))
        return false;
    if (!list->bytes.count)
        text_printf(list, "%s", latest_line(parser)->value);
    if (list->bytes.count)
        text_printf(list, "%s", wants_an_item(text_string(list), list->bytes.count) || *items == '|' ? " " : ", ");
    text_printf(list, "%s", items);
    return list->bytes.count <= MOST_SCENARIO_LINE_BYTES ||
           error_at(parser->error, latest_line(parser)->where, "the value is longer than the limit of %d bytes",
                    MOST_SCENARIO_LINE_BYTES);
}

static bool end_list(struct parser *parser)
{
    if (!parser->joined.bytes.count && !parser->joined.failed)
        return true;
    const char *list = parser->joined.failed ? NULL : arena_string(parser->arena, text_string(&parser->joined));
    text_clear(&parser->joined);
    latest_line(parser)->value = list;
    return list || error_no_memory(parser->error);
}

/* Headers do not go through inih, which cuts long ones and drops those with no keys. */
static bool add_header(struct parser *parser, const char *line)
{
    const char *kind = line + 1 + strspn(line + 1, " \t");
    const char *kind_end = kind + strcspn(kind, " \t.:]");
    const char *name = kind_end + (*kind_end == '.' || *kind_end == ':');
    name += strspn(name, " \t");
    const char *quote = closing_quote(name), *end = strchr(quote ? quote : name, ']');
    while (end && !ends_here(end + 1))
        end = strchr(end + 1, ']');
    if (!end)
        return error_at(parser->error, stream_where(parser->stream),
                        "\"%.80s\" is not a header; write it as [team vision], on a line of its own", line);
    const bool quoted = quote && quote + 1 + strspn(quote + 1, " \t") == end;
    return add_line(parser, true, trimmed_copy(parser->arena, kind, kind_end),
                    quoted ? unquote(parser->arena, name, quote) : trimmed_copy(parser->arena, name, end));
}

/* Text pasted from a web page or a word processor has no-break spaces and curly quotes. */
static void copy_plainly(struct slice line, char *out)
{
    static const char *const LOOK_ALIKES[][2] = {{"\u00a0", " "}, {"\u202f", " "}, {"\u201c", "\""}, {"\u201d", "\""}};
    for (const char *at = line.text; at < line.text + line.length;) {
        size_t i = (unsigned char)*at < 0x80 ? COUNT_OF(LOOK_ALIKES) : 0;
        while (i < COUNT_OF(LOOK_ALIKES) && strncmp(at, LOOK_ALIKES[i][0], strlen(LOOK_ALIKES[i][0])) != 0)
            i++;
        *out++ = *(i < COUNT_OF(LOOK_ALIKES) ? LOOK_ALIKES[i][1] : at);
        at += i < COUNT_OF(LOOK_ALIKES) ? strlen(LOOK_ALIKES[i][0]) : 1;
    }
    *out = '\0';
}

static void hide_colons_in_key(char *line)
{
    const char *equals = strchr(line, '=');
    for (char *at = line; equals && at < equals; at++)
        if (*at == ':' && at[1] != ' ')
            *at = HIDDEN_COLON;
}

static bool prepare_line(struct parser *parser, struct slice line, char *buffer)
{
    const struct where where = stream_where(parser->stream);
    parser->bytes += line.length + 1;
    if (line.length > MOST_SCENARIO_LINE_BYTES)
        return error_at(parser->error, where, "the line is longer than the limit of %d bytes",
                        MOST_SCENARIO_LINE_BYTES);
    if (parser->bytes > MOST_SCENARIO_BYTES)
        return error_at(parser->error, where, "the file is larger than the limit of %d MiB for a scenario",
                        MOST_SCENARIO_BYTES >> 20);
    copy_plainly(line, buffer);
    char *start = buffer + strspn(buffer, " \t");
    const size_t indent = (size_t)(start - buffer);
    if (ends_here(start))
        return true;
    const bool continues = continues_list(parser, start, indent);
    if (!continues && !end_list(parser))
        return false;
    if (continues || *start == '[') {
        const bool taken = continues ? continue_list(parser, start) : add_header(parser, start);
        *buffer = '\0';
        return taken;
    }
    if (!strpbrk(start, "=:") || *start == '=' || *start == ':')
        return error_at(parser->error, where, "\"%.80s\" is neither a [section] nor key = value; %s", start,
                        parser->file->lines.count ? "a comment begins with ; or #"
                                                  : "a comment begins with ; or #, and `simcluster import` makes a "
                                                    "scenario of a trace or a cluster's configuration");
    parser->indent = indent;
    hide_colons_in_key(start);
    return true;
}

static char *next_line(char *buffer, int size, void *context)
{
    struct parser *parser = context;
    struct slice line;
    (void)size; /* parse() has made room for the longest line */
    if (parser->failed)
        return NULL;
    if (!stream_next_line(parser->stream, &line, parser->error)) {
        parser->failed = parser->error->kind != ERROR_NONE;
        return NULL;
    }
    parser->failed = !prepare_line(parser, line, buffer);
    return parser->failed ? NULL : buffer;
}

static int take_key(void *context, const char *section, const char *name, const char *value)
{
    struct parser *parser = context;
    (void)section;
    char *key = arena_string(parser->arena, name);
    for (char *at = key; key && *at; at++)
        if (*at == HIDDEN_COLON)
            *at = ':';
    parser->failed = !add_line(parser, false, key, read_value(parser->arena, value));
    return !parser->failed;
}

/* inih's options belong to the process, so they are put back for a program that uses it too. */
static int parse(struct parser *parser)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const int max_line = ini_max_line;
    const bool multiline = ini_allow_multiline, comments = ini_allow_inline_comments, stack = ini_use_stack;
    ini_max_line = MOST_SCENARIO_LINE_BYTES + 1;
    ini_allow_multiline = ini_allow_inline_comments = false;
    ini_use_stack = true;
    const int status = ini_parse_stream(next_line, parser, take_key, parser);
    ini_max_line = max_line;
    ini_allow_multiline = multiline;
    ini_allow_inline_comments = comments;
    ini_use_stack = stack;
    pthread_mutex_unlock(&lock);
    return status;
}

bool ini_file_read(struct stream *stream, struct arena *arena, struct ini_file *out, struct error *error)
{
    struct parser parser = {.stream = stream, .arena = arena, .file = out, .error = error};
    const int bad_line = parse(&parser);
    const bool taken = !parser.failed && end_list(&parser);
    text_free(&parser.joined);
    if (!taken)
        return false;
    return !bad_line || error_at(error, (struct where){stream_where(stream).file, (uint32_t)bad_line},
                                 "the line is neither a [section] nor key = value");
}

static void write_text(struct text *out, const char *text)
{
    const size_t length = strlen(text);
    if (!strpbrk(text, ";#") && *text != '"' && slice_trim(slice_of(text)).length == length) {
        text_append(out, text, length);
        return;
    }
    text_append(out, "\"", 1);
    for (; *text; text++)
        text_append(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    text_append(out, "\"", 1);
}

void ini_write_header(struct text *out, const char *kind, const char *name)
{
    text_printf(out, "[%s%s", kind, name ? " " : "");
    write_text(out, name ? name : "");
    text_printf(out, "]\n");
}

void ini_write_key(struct text *out, const char *key, const char *value)
{
    text_printf(out, "%s =%s", key, *value ? " " : "");
    write_text(out, value);
    text_printf(out, "\n");
}
