#include "core/project/shell_script.h"

#include "remote/shell.h"
#include "remote/text.h"

#include <QRegularExpression>
#include <QScopeGuard>
#include <span>

namespace gpuci {
namespace {

struct NotPosix { };

/// Follows the grammar of POSIX sh (XCU 2.10), as far as it takes to find each simple command.
class ShellParser {
public:
    explicit ShellParser(const QString& script)
        : m_script(script)
    {
    }

    std::vector<ShellCommand> run()
    {
        list({});
        if (!atEnd())
            throw NotPosix();
        for (const auto& [name, first, end] : m_functions)
            for (const ShellCommand& call : m_commands)
                if (call.words.value(0) == name)
                    mark(first, call.status, end);
        // A function without `return` or `exit` fails only as its commands do, and those are marked now.
        const auto setsStatus = [](const ShellCommand& each) { return each.words.value(0) == "return" || each.words.value(0) == "exit"; };
        for (const auto& [name, first, end] : m_functions)
            for (ShellCommand& call : m_commands)
                if (call.words.value(0) == name && call.status == Status::Lost
                    && std::ranges::none_of(std::span(m_commands).subspan(first, end - first), setsStatus))
                    call.status = Status::Handled;
        return std::move(m_commands);
    }

private:
    using Status = ShellCommand::Status;

    bool atEnd() const { return m_at >= m_script.size(); }
    bool sees(QStringView token) const { return QStringView(m_script).mid(m_at).startsWith(token); }
    bool inWord() const { return !atEnd() && !QStringView(u" \t\n;&|()<>").contains(m_script[m_at]); }

    bool eat(QStringView token)
    {
        const bool seen = sees(token);
        m_at += seen ? token.size() : 0;
        return seen;
    }

    /// A reserved word counts only where it is a whole word.
    bool eatWord(QStringView reserved)
    {
        const qsizetype before = m_at;
        if (eat(reserved) && !inWord())
            return true;
        m_at = before;
        return false;
    }

    static void require(bool holds)
    {
        if (!holds)
            throw NotPosix();
    }

    QString restOfLine()
    {
        const qsizetype end = m_script.indexOf('\n', m_at);
        const qsizetype start = std::exchange(m_at, end < 0 ? m_script.size() : end);
        return m_script.mid(start, m_at - start);
    }

    void skipSpace()
    {
        while (eat(u" ") || eat(u"\t") || eat(u"\\\n")) { }
        if (sees(u"#"))
            restOfLine();
    }

    void skipLines()
    {
        for (skipSpace(); eat(u"\n"); skipSpace())
            for (const auto& [delimiter, expands] : std::exchange(m_hereDocuments, {}))
                hereDocument(delimiter, expands);
    }

    void hereDocument(const QString& delimiter, bool expands)
    {
        for (bool ended = false; !ended && !atEnd(); eat(u"\n")) {
            const qsizetype start = m_at;
            ended = restOfLine().remove('\t') == delimiter;
            if (expands && !ended)
                for (m_at = start; !atEnd() && !sees(u"\n");)
                    piece();
        }
    }

    void mark(size_t first, Status status, size_t end = SIZE_MAX)
    {
        for (size_t i = first; i < std::min(end, m_commands.size()); ++i)
            m_commands[i].status = std::max(m_commands[i].status, status);
    }

    /// Reads up to a closing bracket, or past one of `closers`, which it returns.
    QString list(const QStringList& closers)
    {
        require(++m_depth < 100);
        const auto leave = qScopeGuard([this] { --m_depth; });
        while (true) {
            skipLines();
            for (const QString& closer : closers)
                if (eatWord(closer))
                    return closer;
            if (atEnd() || sees(u")") || sees(u";;"))
                return {};
            const size_t first = m_commands.size();
            andOr();
            // A bare `wait` drops its jobs' statuses. Any other job is a server, or the script's own to check.
            if (eat(u"&"))
                mark(first,
                    m_script.contains("wait") && !m_script.contains("$!") && !m_script.contains("kill") ? Status::Lost : Status::Handled);
            else if (!sees(u";;"))
                eat(u";");
        }
    }

    void andOr()
    {
        for (const size_t first = m_commands.size();; skipLines()) {
            const size_t last = m_commands.size();
            pipeline();
            if (eat(u"&&"))
                mark(last, Status::Lost);
            else if (eat(u"||"))
                mark(first, Status::Handled);
            else
                return;
        }
    }

    void pipeline()
    {
        const size_t first = m_commands.size();
        const bool negated = eatWord(u"!");
        bool piped = false;
        for (command(false); !sees(u"||") && eat(u"|"); command(true)) {
            mark(first, Status::Lost);
            piped = true;
            skipLines();
        }
        if (negated)
            mark(first, Status::Handled);
        m_pipelines += piped ? 1 : 0;
        for (ShellCommand& member : std::span(m_commands).subspan(first))
            member.pipeline = piped && member.pipeline == 0 ? m_pipelines : member.pipeline;
    }

    void command(bool readsPipe)
    {
        skipSpace();
        if (!compound())
            simple(readsPipe);
        for (skipSpace(); redirection(); skipSpace()) { }
    }

    void condition(const QString& closer)
    {
        const size_t first = m_commands.size();
        require(list({closer}) == closer);
        mark(first, Status::Handled);
    }

    bool compound()
    {
        if (eat(u"(")) {
            require(list({}).isEmpty() && eat(u")"));
        } else if (eatWord(u"{")) {
            require(list({"}"}) == "}");
        } else if (eatWord(u"if")) {
            QString closer = "elif";
            for (; closer == "elif"; closer = list({"elif", "else", "fi"}))
                condition("then");
            require((closer == "else" ? list({"fi"}) : closer) == "fi");
        } else if (eatWord(u"while") || eatWord(u"until")) {
            condition("do");
            require(list({"done"}) == "done");
        } else if (eatWord(u"for")) {
            for (skipLines(); !eatWord(u"do"); skipLines())
                if (!eat(u";"))
                    word();
            require(list({"done"}) == "done");
        } else if (eatWord(u"case")) {
            branches();
        } else {
            return false;
        }
        return true;
    }

    void branches()
    {
        skipSpace();
        word();
        skipLines();
        require(eatWord(u"in"));
        for (skipLines(); !eatWord(u"esac"); skipLines()) {
            for (eat(u"("), skipSpace(); !eat(u")"); skipSpace())
                if (!eat(u"|"))
                    word();
            if (list({"esac"}) == "esac")
                return;
            require(eat(u";;"));
        }
    }

    void simple(bool readsPipe)
    {
        ShellCommand found;
        found.readsPipe = readsPipe;
        const qsizetype start = m_at;
        qsizetype end = m_at;
        for (;; end = m_at, skipSpace()) {
            const qsizetype place = m_at;
            if (redirection())
                continue;
            if (!inWord())
                break;
            const QString read = word();
            if (found.words.isEmpty() && read.contains('=') && remote::isVariableName(m_script.mid(place, read.indexOf('=')))) {
                found.assignments << read;
                continue;
            }
            found.start = found.words.isEmpty() ? place : found.start;
            found.words << read;
        }
        require(m_at > start && found.words.value(0) != "[[");
        if (found.words.size() != 1 || !eat(u"(")) {
            require(!sees(u"("));
            found.end = end;
            m_commands.push_back(found);
            return;
        }
        skipSpace();
        require(eat(u")"));
        skipLines();
        const size_t first = m_commands.size();
        require(compound());
        m_functions.emplace_back(found.words.first(), first, m_commands.size());
    }

    bool redirection()
    {
        static const QRegularExpression sign(R"(\G\d*(<<-?|[<>]&|>>|>\||<>|[<>]))");
        const QRegularExpressionMatch match = sign.match(m_script, m_at);
        if (!match.hasMatch())
            return false;
        m_at = match.capturedEnd();
        skipSpace();
        const qsizetype start = m_at;
        if (const QString target = word(); match.captured(1).startsWith("<<"))
            m_hereDocuments.emplace_back(target, target.size() == m_at - start);
        return true;
    }

    QString word()
    {
        require(inWord());
        QString read;
        while (inWord()) {
            if (eat(u"'")) {
                read += upTo('\'');
            } else if (eat(u"\"")) {
                while (!eat(u"\""))
                    read += piece();
            } else {
                read += piece();
            }
        }
        return read;
    }

    QString upTo(QChar closer)
    {
        const qsizetype end = m_script.indexOf(closer, m_at);
        require(end >= 0);
        const qsizetype start = std::exchange(m_at, end + 1);
        return m_script.mid(start, end - start);
    }

    /// One character of a word, or one whole expansion.
    QString piece()
    {
        require(!atEnd());
        const qsizetype start = m_at;
        if (eat(u"\\\n"))
            return {};
        if (eat(u"\\"))
            return m_script.mid(m_at++, 1);
        if (eat(u"$((")) {
            for (int open = 2; open > 0;) {
                const QString inner = piece();
                open += static_cast<int>(inner == "(") - static_cast<int>(inner == ")");
            }
        } else if (eat(u"$(")) {
            const size_t first = m_commands.size();
            require(list({}).isEmpty() && eat(u")"));
            mark(first, Status::Lost);
        } else if (eat(u"${")) {
            while (!eat(u"}"))
                piece();
        } else if (eat(u"`")) {
            upTo('`');
        } else {
            ++m_at;
        }
        return m_script.mid(start, m_at - start);
    }

    const QString& m_script;
    qsizetype m_at = 0;
    int m_depth = 0;
    size_t m_pipelines = 0;
    std::vector<std::pair<QString, bool>> m_hereDocuments; ///< Those that start on the next line: the delimiter, and whether it is bare.
    std::vector<ShellCommand> m_commands;
    std::vector<std::tuple<QString, size_t, size_t>> m_functions; ///< Each with the range of its commands.
};

} // namespace

std::vector<ShellCommand> simpleCommands(const QString& script)
{
    try {
        return ShellParser(script).run();
    } catch (const NotPosix&) {
        return {};
    }
}

QString withVariable(QString script, qsizetype start, qsizetype end, const QString& variable)
{
    QChar quote;
    for (qsizetype i = 0; i < start; ++i) {
        if (script[i] == '\\' && quote != '\'')
            ++i;
        else if (script[i] == '#' && quote.isNull() && (i == 0 || script[i - 1].isSpace()))
            i = std::max(i, script.indexOf('\n', i));
        else if (script[i] == quote || (quote.isNull() && (script[i] == '\'' || script[i] == '"')))
            quote = quote.isNull() ? script[i] : QChar();
    }
    const QString around = quote == '"' ? "" : "\"";
    const QString outside = quote == '\'' ? "'" : "";
    return script.replace(start, end - start, text("{0}{1}${{{2}}}{1}{0}", outside, around, variable));
}

} // namespace gpuci
