// Calls a submission's function or class. `src/function/wire.rs` describes the messages.
//
// Values take whichever types the submission declares. This comes before the submission, so that the
// macros of that do not reach it.
#include <cstdio>
#include <cstdlib>
#include <cxxabi.h>
#include <fcntl.h>
#include <iostream>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <unistd.h>
#include <vector>

namespace assize {

template <template <class> class Part, class T, class = void> constexpr bool has = false;
template <template <class> class Part, class T> constexpr bool has<Part, T, std::void_t<Part<T>>> = true;
template <class T> using Mapped = typename T::mapped_type;
template <class T> using Key = typename T::key_type;
template <class T> using Items = decltype(std::declval<T>().begin());
template <class T> using Maybe = decltype(std::declval<T>().has_value());
template <class T> using Fields = decltype(std::tuple_size<T>::value);
template <class T> using Next = decltype(std::declval<T>()->next);
template <class T> using Left = decltype(std::declval<T>()->left);

template <class Node> std::vector<Node **> links(Node *node) {
    if constexpr (has<Next, Node *>) return {&node->next};
    else return {&node->left, &node->right};
}

class Judge {
    FILE *requests = fdopen(dup(0), "r"), *replies = fdopen(dup(0), "w");
    std::string serial = "0", marks, out = " r n";

    std::string token() {
        std::string text;
        for (int one; (one = getc_unlocked(requests)) > ' ';) text += static_cast<char>(one);
        return text;
    }

    static void require(bool fits) {
        if (fits) return;
        std::fputs("An argument does not fit the type of its parameter.\n", stderr);
        std::_Exit(1);
    }

    template <class T> T read(const std::string &head) {
        const char tag = head[0], *rest = head.c_str() + 1;
        if constexpr (std::is_same_v<T, bool>) {
            require(tag == 't' || tag == 'f');
            return tag == 't';
        } else if constexpr (std::is_same_v<T, char>) {
            require(tag == 's' && head.size() == 3);
            return read<std::string>(head)[0];
        } else if constexpr (std::is_integral_v<T>) {
            require(tag == 'i' && static_cast<long long>(static_cast<T>(std::atoll(rest))) == std::atoll(rest));
            return static_cast<T>(std::atoll(rest));
        } else if constexpr (std::is_floating_point_v<T>) {
            require(tag == 'd' || tag == 'i');
            return static_cast<T>(std::strtod(rest, nullptr));
        } else if constexpr (std::is_same_v<T, std::string>) {
            require(tag == 's');
            const auto digit = [](char one) { return one <= '9' ? one - '0' : one - 'a' + 10; };
            T text;
            for (; *rest; rest += 2) text += static_cast<char>(digit(rest[0]) * 16 + digit(rest[1]));
            return text;
        } else if constexpr (has<Maybe, T>) {
            return tag == 'n' ? T() : T(read<typename T::value_type>(head));
        } else if constexpr (std::is_pointer_v<T>) {
            constexpr char own_tag = has<Next, T> ? 'k' : 'b';
            require(tag == 'n' || tag == own_tag);
            return read_nodes<std::remove_cv_t<std::remove_pointer_t<T>>>(std::atol(rest));
        } else if constexpr (has<Fields, T>) {
            require((tag == 'u' || tag == 'l') && std::atol(rest) == std::tuple_size_v<T>);
            T fields;
            std::apply([&](auto &...all) { ((all = read<std::decay_t<decltype(all)>>(token())), ...); }, fields);
            return fields;
        } else {
            require(has<Mapped, T> ? tag == 'm' : tag == 'l' || tag == 'u');
            T all;
            for (long left = std::atol(rest); left > 0; left--) {
                if constexpr (has<Mapped, T>) {
                    auto key = read<Key<T>>(token());
                    all.emplace(key, read<Mapped<T>>(token()));
                } else {
                    all.push_back(read<typename T::value_type>(token()));
                }
            }
            return all;
        }
    }

    template <class Node> Node *read_nodes(long count) {
        Node *root = nullptr;
        std::vector<Node **> places{&root};
        for (long place = 0; place < count; place++) {
            const auto head = token();
            if (head == "n") continue;
            const auto value = read<decltype(Node::val)>(head);
            Node *&node = *places[place];
            if constexpr (std::is_default_constructible_v<Node>) node = new Node();
            else node = new Node(value);
            node->val = value;
            for (auto link : links(node)) {
                *link = nullptr;
                places.push_back(link);
            }
        }
        return root;
    }

    void write_text(char tag, const std::string &text) {
        out += {' ', tag};
        for (unsigned char one : text) out += {"0123456789abcdef"[one >> 4], "0123456789abcdef"[one & 15]};
    }

    template <class T> void write(const T &value) {
        if constexpr (std::is_same_v<T, bool>) {
            out += value ? " t" : " f";
        } else if constexpr (std::is_same_v<T, char>) {
            write_text('s', {value});
        } else if constexpr (std::is_integral_v<T>) {
            out += " i" + std::to_string(value);
        } else if constexpr (std::is_floating_point_v<T>) {
            char digits[40];
            std::snprintf(digits, sizeof digits, " d%.17g", static_cast<double>(value));
            out += digits;
        } else if constexpr (std::is_constructible_v<std::string, T>) {
            write_text('s', std::string(value));
        } else if constexpr (has<Maybe, T>) {
            if (value) write(*value);
            else out += " n";
        } else if constexpr (has<Next, T> || has<Left, T>) {
            write_nodes(const_cast<std::remove_cv_t<std::remove_pointer_t<T>> *>(value));
        } else if constexpr (has<Mapped, T>) {
            out += " m" + std::to_string(value.size());
            for (const auto &[key, item] : value) write(key), write(item);
        } else if constexpr (has<Items, T> && !has<Key, T>) {
            out += " a" + std::to_string(value.size());
            for (const auto &item : value) write(item);
        } else if constexpr (has<Fields, T>) {
            out += " u" + std::to_string(std::tuple_size_v<T>);
            std::apply([&](const auto &...all) { (write(all), ...); }, value);
        } else {
            write_text('x', "an object of another type");
        }
    }

    template <class Node> void write_nodes(Node *root) {
        std::vector<Node *> nodes{root};
        std::set<Node *> seen;
        for (std::size_t place = 0; place < nodes.size(); place++) {
            if (!nodes[place]) continue;
            if (!seen.insert(nodes[place]).second) return write_text('x', "nodes that lead to one of them twice");
            for (auto link : links(nodes[place])) nodes.push_back(*link);
        }
        constexpr bool is_list = has<Next, Node *>;
        out += (is_list ? " k" : " b") + std::to_string(nodes.size());
        for (auto node : nodes) {
            if (node) write(node->val);
            else out += " n";
        }
    }

    void raised(const std::exception *error, const std::string &message) {
        std::string name = error ? abi::__cxa_demangle(typeid(*error).name(), nullptr, nullptr, nullptr) : "exception";
        std::vector<std::string> classes{name.substr(name.find_last_of(':') + 1)};
        if (message == "not implemented") classes = {"NotImplementedError"};
        if (dynamic_cast<const std::invalid_argument *>(error)) classes.push_back("invalid_argument");
        if (dynamic_cast<const std::out_of_range *>(error)) classes.push_back("out_of_range");
        if (dynamic_cast<const std::runtime_error *>(error)) classes.push_back("runtime_error");
        out = " e";
        write(classes);
        write(message);
    }

    template <class... Parameters, class Callee> void answer(Callee callee) {
        require(sizeof...(Parameters) + 1 == marks.size());
        std::tuple<std::decay_t<Parameters>...> arguments{read<std::decay_t<Parameters>>(token())...};
        out = " r";
        try {
            if constexpr (std::is_void_v<decltype(std::apply(callee, arguments))>) {
                std::apply(callee, arguments);
                out += " n";
            } else {
                write(std::apply(callee, arguments));
            }
            [[maybe_unused]] std::size_t place = 0;
            std::apply([&](auto &...all) { ((marks[++place] == 'm' ? write(all) : void()), ...); }, arguments);
        } catch (const std::bad_alloc &) {
            throw;
        } catch (const std::exception &error) {
            raised(&error, error.what());
        } catch (const char *message) {
            raised(nullptr, message);
        } catch (...) {
            raised(nullptr, "");
        }
    }

  public:
    long callee = 0;

    Judge() {
        dup2(open("/dev/null", O_RDONLY), 0);
        std::setvbuf(stdout, nullptr, _IOLBF, 0);
    }

    /** Sends the last reply, and waits for another request. */
    bool next() {
        std::cout.flush();
        std::fflush(stdout);
        std::fprintf(replies, "%s%s\n", serial.c_str(), out.c_str());
        std::fflush(replies);
        serial = token();
        callee = std::atol(token().c_str());
        marks = token();
        return !marks.empty();
    }

    template <class R, class... P> void call(R (*function)(P...)) { answer<P...>(function); }

    template <class T, class C, class R, class... P> void call(T *object, R (C::*method)(P...)) {
        answer<P...>([=](auto &...all) -> R { return (object->*method)(all...); });
    }

    template <class T, class C, class R, class... P> void call(T *object, R (C::*method)(P...) const) {
        answer<P...>([=](auto &...all) -> R { return (object->*method)(all...); });
    }
};

} // namespace assize
