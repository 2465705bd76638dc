#include "input/scenario/ini_file.h"

#include "model/limits.h"

#include <string.h>

struct ini_parser {
    struct stream *stream;
    struct arena *arena;
    struct ini_file *file;
    struct error *error;
    size_t bytes;
    size_t indent;      /* of the latest key */
    struct text joined; /* its value, once a further line has added to it */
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
static bool check_text(struct ini_parser *parser, const char *text)
{
    if (!text)
        return error_no_memory(parser->error);
    return is_utf8(slice_of(text)) ||
           error_at(parser->error, stream_where(parser->stream), "the line is not UTF-8 text; save the file as UTF-8");
}

/* As a trace keeps its names, so that they match however an accent is written. NULL when out of memory. */
static const char *composed(struct arena *arena, const char *text)
{
    struct text scratch = {0};
    const struct slice name = unicode_composed(slice_of(text), &scratch);
    const char *kept = scratch.failed ? NULL : name.text == text ? text : arena_text(arena, name.text, name.length);
    text_free(&scratch);
    return kept;
}

static bool add_line(struct ini_parser *parser, bool is_header, const char *key, const char *value)
{
    if (!check_text(parser, key) || !check_text(parser, value))
        return false;
    /* A file system tells the two forms apart, so a path stays as it is. */
    const bool is_path =
        !is_header && (same_word(key, "include") || same_word(key, "file") || strcasestr(key, ".file"));
    const struct ini_line line = {is_header, composed(parser->arena, key),
                                  is_path ? value : composed(parser->arena, value), stream_where(parser->stream)};
    return check_text(parser, line.key) && check_text(parser, line.value) &&
           (VECTOR_PUSH(parser->file->lines, line) || error_no_memory(parser->error));
}

static struct ini_line *latest_line(const struct ini_parser *parser)
{
    return parser->file->lines.count ? &parser->file->lines.items[parser->file->lines.count - 1] : NULL;
}

static bool wants_an_item(const char *list, size_t length)
{
    return !length || list[length - 1] == ',' || list[length - 1] == '|';
}

/* People indent keys too, so only a line with no `=` goes on with a list. */
static bool continues_list(const struct ini_parser *parser, const char *line, size_t indent)
{
    const struct ini_line *key = latest_line(parser);
    return key && !key->is_header && indent > parser->indent && *line != '[' && line[strcspn(line, "=;#")] != '=' &&
           (parser->joined.bytes.count || wants_an_item(key->value, strlen(key->value)));
}

static bool continue_list(struct ini_parser *parser, const char *line)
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

static bool end_list(struct ini_parser *parser)
{
    if (!parser->joined.bytes.count && !parser->joined.failed)
        return true;
    const char *list = parser->joined.failed ? NULL : arena_string(parser->arena, text_string(&parser->joined));
    list = list ? composed(parser->arena, list) : NULL;
    text_clear(&parser->joined);
    latest_line(parser)->value = list;
    return list || error_no_memory(parser->error);
}

static bool add_header(struct ini_parser *parser, const char *line)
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

/* A key ends at `=` or at a colon. Before an `=`, a colon that no blank follows is part of the key: gres/gpu:a100. */
static const char *end_of_key(const char *line)
{
    const char *equals = strchr(line, '='), *colon = equals ? strstr(line, ": ") : strchr(line, ':');
    return colon && (!equals || colon < equals) ? colon : equals;
}

static const char *trim_spaces(const char *begin, const char *end, struct arena *arena)
{
    static const char SPACES[] = " \t\r\f\v";
    while (begin < end && strchr(SPACES, *begin))
        begin++;
    while (begin < end && strchr(SPACES, end[-1]))
        end--;
    return arena_text(arena, begin, (size_t)(end - begin));
}

static bool add_key(struct ini_parser *parser, const char *line)
{
    const char *end = end_of_key(line);
    if (!end || *line == '=' || *line == ':')
        return error_at(parser->error, stream_where(parser->stream),
                        "\"%.80s\" is neither a [section] nor key = value; %s", line,
                        parser->file->lines.count ? "a comment begins with ; or #"
                                                  : "a comment begins with ; or #, and `simcluster import` makes a "
                                                    "scenario of a trace or a cluster's configuration");
    const char *key = trim_spaces(line, end, parser->arena);
    const char *written = trim_spaces(end + 1, end + strlen(end), parser->arena);
    if (!key)
        return error_no_memory(parser->error);
    if (is_comment_mark(*key)) /* after a page break */
        return true;
    return add_line(parser, false, key, written ? read_value(parser->arena, written) : NULL);
}

static bool check_size(struct ini_parser *parser, struct slice line)
{
    const struct where where = stream_where(parser->stream);
    parser->bytes += line.length + 1;
    if (line.length > MOST_SCENARIO_LINE_BYTES)
        return error_at(parser->error, where, "the line is longer than the limit of %d bytes",
                        MOST_SCENARIO_LINE_BYTES);
    return parser->bytes <= MOST_SCENARIO_BYTES ||
           error_at(parser->error, where, "the file is larger than the limit of %d MiB for a scenario",
                    MOST_SCENARIO_BYTES >> 20);
}

static bool read_line(struct ini_parser *parser, const char *line)
{
    const size_t indent = strspn(line, " \t");
    const char *start = line + indent;
    if (ends_here(start))
        return true;
    if (continues_list(parser, start, indent))
        return continue_list(parser, start);
    if (!end_list(parser))
        return false;
    if (*start == '[')
        return add_header(parser, start);
    parser->indent = indent;
    return add_key(parser, start);
}

static bool read_lines(struct ini_parser *parser, char *buffer)
{
    for (struct slice line; stream_next_line(parser->stream, &line, parser->error);) {
        if (!check_size(parser, line))
            return false;
        copy_plainly(line, buffer);
        if (!read_line(parser, buffer))
            return false;
    }
    return parser->error->kind == ERROR_NONE && end_list(parser);
}

bool ini_file_read(struct stream *stream, struct arena *arena, struct ini_file *out, struct error *error)
{
    struct ini_parser parser = {.stream = stream, .arena = arena, .file = out, .error = error};
    char *buffer = malloc(MOST_SCENARIO_LINE_BYTES + 1);
    const bool read = buffer ? read_lines(&parser, buffer) : error_no_memory(error);
    free(buffer);
    text_free(&parser.joined);
    return read;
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
