// Calls a submission's function or type. `src/function/wire.rs` describes the messages.
//
// Values take whichever types the submission declares. This shares a package with the submission, so
// every name here has a prefix.
package main

import (
	assizeBufio "bufio"
	assizeFmt "fmt"
	assizeOs "os"
	assizeReflect "reflect"
	assizeRuntime "runtime"
	assizeStrconv "strconv"
	assizeStrings "strings"
	assizeSyscall "syscall"
	assizeUnsafe "unsafe"
)

const assizeDeepest = 40

// The function; or else a constructor, and then the method expressions of its type.
var assizeCallees []interface{}

type assizeJudge struct {
	tokens   []string
	out      assizeStrings.Builder
	instance assizeReflect.Value
}

func assizeRequire(holds bool, reason string) {
	if !holds {
		assizeFmt.Fprintln(assizeOs.Stderr, reason)
		assizeOs.Exit(1)
	}
}

// The fields that link a node to others, or nil for what is no node.
func assizeLinks(kind assizeReflect.Type) []string {
	if kind.Kind() == assizeReflect.Ptr && kind.Elem().Kind() == assizeReflect.Struct {
		for _, links := range [][]string{{"Next"}, {"Left", "Right"}} {
			if _, found := kind.Elem().FieldByName(links[0]); found {
				return links
			}
		}
	}
	return nil
}

func (judge *assizeJudge) token() (token string) {
	token, judge.tokens = judge.tokens[0], judge.tokens[1:]
	return
}

func (judge *assizeJudge) read(into assizeReflect.Value, head string) {
	// This makes a field that is not exported settable.
	into = assizeReflect.NewAt(into.Type(), assizeUnsafe.Pointer(into.UnsafeAddr())).Elem()
	tag, rest, kind := head[0], head[1:], into.Kind()
	number, _ := assizeStrconv.ParseInt(rest, 10, 64)
	switch {
	case tag == 'n' && (kind == assizeReflect.Ptr || kind == assizeReflect.Slice || kind == assizeReflect.Map):
	case (tag == 'k' || tag == 'b') && assizeLinks(into.Type()) != nil:
		judge.readNodes(into, int(number))
	case kind == assizeReflect.Ptr:
		into.Set(assizeReflect.New(into.Type().Elem()))
		judge.read(into.Elem(), head)
	case (tag == 't' || tag == 'f') && kind == assizeReflect.Bool:
		into.SetBool(tag == 't')
	case tag == 'i' && kind >= assizeReflect.Int && kind <= assizeReflect.Int64 && !into.OverflowInt(number):
		into.SetInt(number)
	case tag == 'd' && kind == assizeReflect.Float64:
		float, _ := assizeStrconv.ParseFloat(rest, 64)
		into.SetFloat(float)
	case tag == 's' && kind == assizeReflect.String:
		var text string
		_, _ = assizeFmt.Sscanf(rest, "%x", &text)
		into.SetString(text)
	case (tag == 'l' || tag == 'u') && kind == assizeReflect.Slice:
		into.Set(assizeReflect.MakeSlice(into.Type(), int(number), int(number)))
		for place := 0; place < into.Len(); place++ {
			judge.read(into.Index(place), judge.token())
		}
	case tag == 'u' && kind == assizeReflect.Struct && into.NumField() == int(number):
		for place := 0; place < into.NumField(); place++ {
			judge.read(into.Field(place), judge.token())
		}
	case tag == 'm' && kind == assizeReflect.Map:
		for into.Set(assizeReflect.MakeMap(into.Type())); number > 0; number-- {
			into.SetMapIndex(judge.readNew(into.Type().Key()), judge.readNew(into.Type().Elem()))
		}
	default:
		assizeRequire(false, "An argument does not fit the type "+into.Type().String()+".")
	}
}

func (judge *assizeJudge) readNew(kind assizeReflect.Type) assizeReflect.Value {
	value := assizeReflect.New(kind).Elem()
	judge.read(value, judge.token())
	return value
}

func (judge *assizeJudge) readNodes(root assizeReflect.Value, count int) {
	places := []assizeReflect.Value{root}
	for place := 0; place < count; place++ {
		if head := judge.token(); head != "n" {
			node := assizeReflect.New(root.Type().Elem())
			judge.read(node.Elem().FieldByName("Val"), head)
			places[place].Set(node)
			for _, link := range assizeLinks(root.Type()) {
				places = append(places, node.Elem().FieldByName(link))
			}
		}
	}
}

func (judge *assizeJudge) put(format string, values ...interface{}) {
	assizeFmt.Fprintf(&judge.out, " "+format, values...)
}

func (judge *assizeJudge) write(value assizeReflect.Value, depth int) {
	assizeRequire(depth <= assizeDeepest, "The result is nested too deeply, or contains itself.")
	var tag byte
	var parts []assizeReflect.Value
	switch kind := value.Kind(); {
	case kind == assizeReflect.Invalid:
		judge.put("n")
	case kind == assizeReflect.Bool:
		judge.put("%.1s", assizeStrconv.FormatBool(value.Bool()))
	case kind >= assizeReflect.Int && kind <= assizeReflect.Int64:
		judge.put("i%d", value.Int())
	case kind >= assizeReflect.Uint && kind <= assizeReflect.Uint64:
		judge.put("i%d", value.Uint())
	case kind == assizeReflect.Float32 || kind == assizeReflect.Float64:
		judge.put("d%g", value.Float())
	case kind == assizeReflect.String:
		judge.put("s%x", value.String())
	case assizeLinks(value.Type()) != nil:
		tag, parts = judge.nodes(value)
	case kind == assizeReflect.Ptr || kind == assizeReflect.Interface:
		judge.write(value.Elem(), depth+1)
	case kind == assizeReflect.Slice || kind == assizeReflect.Array:
		for tag = 'a'; len(parts) < value.Len(); {
			parts = append(parts, value.Index(len(parts)))
		}
	case kind == assizeReflect.Struct:
		for tag = 'u'; len(parts) < value.NumField(); {
			parts = append(parts, value.Field(len(parts)))
		}
	case kind == assizeReflect.Map:
		judge.put("m%d", value.Len())
		for pairs := value.MapRange(); pairs.Next(); {
			parts = append(parts, pairs.Key(), pairs.Value())
		}
	default:
		judge.put("x%x", "a value of type "+value.Type().String())
	}
	if tag != 0 {
		judge.put("%c%d", tag, len(parts))
	}
	for _, part := range parts {
		judge.write(part, depth+1)
	}
}

func (judge *assizeJudge) nodes(root assizeReflect.Value) (byte, []assizeReflect.Value) {
	links, nodes, seen := assizeLinks(root.Type()), []assizeReflect.Value{root}, map[uintptr]bool{}
	for place := 0; place < len(nodes); place++ {
		node := nodes[place]
		if nodes[place] = node.Elem(); node.IsNil() {
			continue
		} else if seen[node.Pointer()] {
			judge.put("x%x", "nodes that lead to one of them twice")
			return 0, nil
		}
		seen[node.Pointer()], nodes[place] = true, node.Elem().FieldByName("Val")
		for _, link := range links {
			nodes = append(nodes, node.Elem().FieldByName(link))
		}
	}
	return "kb"[len(links)-1], nodes
}

func (judge *assizeJudge) raised(class string, cause interface{}) {
	message, alike := assizeFmt.Sprint(cause), "*"
	_, isFault := cause.(assizeRuntime.Error)
	switch {
	case message == "not implemented":
		class, alike = "NotImplementedError", ""
	case isFault && assizeStrings.Contains(message, "out of range"):
		alike = "IndexError"
	case isFault && assizeStrings.Contains(message, "divide by zero"):
		alike = "ZeroDivisionError"
	case isFault:
		alike = ""
	}
	judge.out.Reset()
	judge.put("e l2 s%x s%x s%x", class, alike, message)
}

func (judge *assizeJudge) call(callee int, marks string) {
	defer func() {
		if cause := recover(); cause != nil {
			judge.raised("panic", cause)
		}
	}()
	function := assizeReflect.ValueOf(assizeCallees[callee])
	var arguments []assizeReflect.Value
	if callee > 0 {
		arguments = append(arguments, judge.instance)
	}
	first := len(arguments)
	assizeRequire(function.Type().NumIn() == first+len(marks)-1, "The number of parameters is wrong.")
	for len(arguments) < function.Type().NumIn() {
		arguments = append(arguments, judge.readNew(function.Type().In(len(arguments))))
	}
	results := function.Call(arguments)
	if last := len(results) - 1; last >= 0 && results[last].Type().String() == "error" {
		if !results[last].IsNil() {
			judge.raised("error", results[last].Interface())
			return
		}
		results = results[:last]
	}
	if callee == 0 && len(assizeCallees) > 1 {
		if judge.instance = results[0]; judge.instance.Kind() != assizeReflect.Ptr {
			judge.instance = assizeReflect.New(results[0].Type())
			judge.instance.Elem().Set(results[0])
		}
	}
	judge.put("r")
	if marks[0] != 'r' || len(results) == 0 {
		results = []assizeReflect.Value{{}}
	} else if len(results) > 1 {
		judge.put("u%d", len(results))
	}
	for _, result := range results {
		judge.write(result, 0)
	}
	for place, argument := range arguments[first:] {
		if marks[place+1] == 'm' {
			judge.write(argument, 0)
		}
	}
}

func main() {
	descriptor, _ := assizeSyscall.Dup(0)
	null, _ := assizeSyscall.Open(assizeOs.DevNull, assizeSyscall.O_RDONLY, 0)
	_ = assizeSyscall.Dup3(null, 0, 0)
	channel := assizeOs.NewFile(uintptr(descriptor), "judge")
	requests, judge := assizeBufio.NewReader(channel), assizeJudge{}
	judge.put("r n")
	for serial := "0"; ; {
		_, _ = channel.WriteString(serial + judge.out.String() + "\n")
		line, ended := requests.ReadString('\n')
		if ended != nil {
			return
		}
		judge.tokens = assizeStrings.Fields(line)
		judge.out.Reset()
		serial = judge.token()
		callee, _ := assizeStrconv.Atoi(judge.token())
		judge.call(callee, judge.token())
	}
}
