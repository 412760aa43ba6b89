import java.io.*;
import java.lang.reflect.*;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;

/**
 * Calls a submission's method or class. {@code src/function/wire.rs} describes the messages.
 *
 * <p>Its arguments are the names of the method, or of the class and its methods. Values take whichever
 * types the submission declares. Names that a student's own class is likely to have are written in full.
 */
final class AssizeHarness {
    private static final int DEEPEST = 40;
    private static final String[] LIST_LINKS = {"next"};
    private static final String[] TREE_LINKS = {"left", "right"};

    private static StringTokenizer tokens;
    private static final StringBuilder OUT = new StringBuilder();

    private AssizeHarness() {}

    public static void main(String[] names) throws Exception {
        var requests = new BufferedReader(new InputStreamReader(new FileInputStream(FileDescriptor.in), StandardCharsets.US_ASCII));
        var replies = new FileOutputStream(FileDescriptor.in);
        System.setIn(InputStream.nullInputStream());
        Class<?> owner = owner(names);
        replies.write("0 r n\n".getBytes(StandardCharsets.US_ASCII));

        Object instance = null;
        for (String line; (line = requests.readLine()) != null; ) {
            tokens = new StringTokenizer(line);
            String serial = tokens.nextToken();
            int callee = Integer.parseInt(tokens.nextToken());
            String marks = tokens.nextToken();
            Executable target = member(owner, callee == 0 && names.length > 1 ? null : names[callee], marks.length() - 1);
            Object[] arguments = readAll(target.getGenericParameterTypes());
            OUT.setLength(0);
            OUT.append(serial);
            try {
                Object result = null;
                if (target instanceof Constructor) {
                    instance = ((Constructor<?>) target).newInstance(arguments);
                } else {
                    boolean isAlone = names.length == 1 && !Modifier.isStatic(target.getModifiers());
                    result = ((Method) target).invoke(isAlone ? blank(owner) : instance, arguments);
                }
                OUT.append(" r");
                write(marks.charAt(0) == 'r' ? result : null, 0);
                for (int place = 0; place < arguments.length; place++) {
                    if (marks.charAt(place + 1) == 'm') write(arguments[place], 0);
                }
            } catch (InvocationTargetException wrapped) {
                raised(wrapped.getCause());
            }
            System.out.flush();
            replies.write(OUT.append('\n').toString().getBytes(StandardCharsets.US_ASCII));
        }
    }

    private static Error giveUp(String reason) {
        System.err.println(reason);
        System.exit(1);
        return new AssertionError();
    }

    /** The class that is asked for; or else the one with the method, which is Solution if several have it. */
    private static Class<?> owner(String[] names) throws Exception {
        Path root = Path.of(System.getProperty("java.class.path").split(":")[0]);
        Class<?> found = null;
        for (Object file : Files.walk(root).sorted().toArray()) {
            String name = root.relativize((Path) file).toString().replace('/', '.');
            if (!name.endsWith(".class") || name.startsWith("AssizeHarness")) continue;
            Class<?> one = Class.forName(name.substring(0, name.length() - 6), false, AssizeHarness.class.getClassLoader());
            boolean fits = names.length > 1 && one.getSimpleName().equals(names[0]);
            for (Method method : one.getDeclaredMethods()) fits |= names.length == 1 && method.getName().equals(names[0]);
            boolean isBetter = found == null || found.isMemberClass() || one.getSimpleName().equals("Solution");
            if (fits && isBetter) found = one;
        }
        if (found == null) throw giveUp("There is no " + (names.length > 1 ? "class" : "method") + " named " + names[0] + ".");
        return Class.forName(found.getName());
    }

    /** A method, or without a name a constructor. */
    private static Executable member(Class<?> owner, String name, int count) {
        for (Class<?> one = owner; one != null; one = name == null ? null : one.getSuperclass()) {
            for (Executable member : name == null ? one.getDeclaredConstructors() : one.getDeclaredMethods()) {
                boolean isNamed = name == null || member.getName().equals(name);
                if (isNamed && member.getParameterCount() == count && !member.isSynthetic()) {
                    member.trySetAccessible();
                    return member;
                }
            }
        }
        throw giveUp(owner.getSimpleName() + " has no " + (name == null ? "constructor" : "method " + name) + " with " + count + " parameters.");
    }

    private static Object blank(Class<?> type) throws ReflectiveOperationException {
        Constructor<?> shortest = null;
        for (Constructor<?> one : type.getDeclaredConstructors()) {
            if (shortest == null || one.getParameterCount() < shortest.getParameterCount()) shortest = one;
        }
        if (shortest == null) throw giveUp(type.getSimpleName() + " has no constructor.");
        Object[] zeros = new Object[shortest.getParameterCount()];
        for (int place = 0; place < zeros.length; place++) {
            zeros[place] = java.lang.reflect.Array.get(java.lang.reflect.Array.newInstance(shortest.getParameterTypes()[place], 1), 0);
        }
        shortest.setAccessible(true);
        return shortest.newInstance(zeros);
    }

    private static Field field(Class<?> type, String name) {
        for (Field field : type.getDeclaredFields()) {
            if (field.getName().equals(name) && field.trySetAccessible()) return field;
        }
        return null;
    }

    private static Class<?> raw(java.lang.reflect.Type type) {
        if (type instanceof ParameterizedType) return raw(((ParameterizedType) type).getRawType());
        if (type instanceof GenericArrayType) return java.lang.reflect.Array.newInstance(raw(inner(type, 0)), 0).getClass();
        return type instanceof Class ? (Class<?>) type : Object.class;
    }

    private static java.lang.reflect.Type inner(java.lang.reflect.Type type, int place) {
        if (type instanceof ParameterizedType) return ((ParameterizedType) type).getActualTypeArguments()[place];
        if (type instanceof GenericArrayType) return ((GenericArrayType) type).getGenericComponentType();
        return raw(type).isArray() ? raw(type).getComponentType() : Object.class;
    }

    private static Object[] readAll(java.lang.reflect.Type[] types) throws ReflectiveOperationException {
        Object[] values = new Object[types.length];
        for (int place = 0; place < types.length; place++) values[place] = read(types[place], tokens.nextToken());
        return values;
    }

    private static Object read(java.lang.reflect.Type type, String token) throws ReflectiveOperationException {
        Class<?> raw = raw(type);
        if (raw == Optional.class) return Optional.ofNullable(read(inner(type, 0), token));
        Object value = convert(type, raw, token.charAt(0), token.substring(1));
        Class<?> boxed = raw.isPrimitive() ? java.lang.reflect.Array.get(java.lang.reflect.Array.newInstance(raw, 1), 0).getClass() : raw;
        if (value == null ? raw.isPrimitive() : !boxed.isInstance(value)) {
            String what = value == null || value instanceof Number ? String.valueOf(value) : "a " + value.getClass().getSimpleName();
            throw giveUp("The type " + type.getTypeName() + " cannot hold " + what + ".");
        }
        return value;
    }

    private static Object convert(java.lang.reflect.Type type, Class<?> raw, char tag, String rest) throws ReflectiveOperationException {
        switch (tag) {
            case 'n':
                return null;
            case 't':
            case 'f':
                return tag == 't';
            case 'd':
                return Double.valueOf(rest);
            case 'i':
                long number = Long.parseLong(rest);
                if ((raw == int.class || raw == Integer.class) && number == (int) number) return (int) number;
                return raw == BigInteger.class ? new BigInteger(rest) : (Object) number;
            case 's':
                byte[] bytes = new byte[rest.length() / 2];
                for (int place = 0; place < bytes.length; place++) bytes[place] = (byte) Integer.parseInt(rest, 2 * place, 2 * place + 2, 16);
                String text = new String(bytes, StandardCharsets.UTF_8);
                return (raw == char.class || raw == Character.class) && text.length() == 1 ? (Object) text.charAt(0) : text;
            case 'm':
                java.util.Map<Object, Object> map = raw.isAssignableFrom(LinkedHashMap.class) ? new LinkedHashMap<>() : new java.util.TreeMap<>();
                for (int left = Integer.parseInt(rest); left > 0; left--) {
                    map.put(read(inner(type, 0), tokens.nextToken()), read(inner(type, 1), tokens.nextToken()));
                }
                return map;
            case 'k':
            case 'b':
                return readNodes(raw, tag == 'k' ? LIST_LINKS : TREE_LINKS, Integer.parseInt(rest));
            default:
                return readItems(type, raw, tag == 'u', Integer.parseInt(rest));
        }
    }

    private static Object readItems(java.lang.reflect.Type type, Class<?> raw, boolean isTuple, int count) throws ReflectiveOperationException {
        if (raw.isArray()) {
            Object array = java.lang.reflect.Array.newInstance(raw.getComponentType(), count);
            for (int place = 0; place < count; place++) java.lang.reflect.Array.set(array, place, read(inner(type, 0), tokens.nextToken()));
            return array;
        }
        if (isTuple && !raw.isAssignableFrom(java.util.ArrayList.class)) {
            Constructor<?> constructor = (Constructor<?>) member(raw, null, count);
            return constructor.newInstance(readAll(constructor.getGenericParameterTypes()));
        }
        java.util.List<Object> list = raw.isAssignableFrom(java.util.ArrayList.class) ? new java.util.ArrayList<>() : new java.util.LinkedList<>();
        for (int left = count; left > 0; left--) list.add(read(inner(type, 0), tokens.nextToken()));
        return list;
    }

    private static Object readNodes(Class<?> type, String[] links, int count) throws ReflectiveOperationException {
        Field value = field(type, "val");
        if (value == null || field(type, links[0]) == null) throw giveUp(type.getSimpleName() + " needs the fields val and " + String.join(", ", links) + ".");
        var nodes = new java.util.ArrayList<Object>();
        for (int place = 0; place < count; place++) {
            String token = tokens.nextToken();
            if (token.equals("n")) continue;
            Object node = blank(type);
            value.set(node, read(value.getGenericType(), token));
            if (place > 0) field(type, links[(place - 1) % links.length]).set(nodes.get((place - 1) / links.length), node);
            nodes.add(node);
        }
        return nodes.get(0);
    }

    private static void writeText(char tag, String text) {
        OUT.append(' ').append(tag);
        for (byte one : text.getBytes(StandardCharsets.UTF_8)) OUT.append(Character.forDigit(one >> 4 & 15, 16)).append(Character.forDigit(one & 15, 16));
    }

    private static void writeItems(char tag, Object[] items, int depth) throws ReflectiveOperationException {
        if (depth > DEEPEST) throw giveUp("The result is nested too deeply, or contains itself.");
        OUT.append(' ').append(tag).append(tag == 'm' ? items.length / 2 : items.length);
        for (Object item : items) write(item, depth + 1);
    }

    private static void write(Object value, int depth) throws ReflectiveOperationException {
        var parts = new java.util.ArrayList<Object>();
        if (value == null) {
            OUT.append(" n");
        } else if (value instanceof Boolean) {
            OUT.append((Boolean) value ? " t" : " f");
        } else if (value instanceof Double || value instanceof Float) {
            OUT.append(" d").append(value);
        } else if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte || value instanceof BigInteger) {
            OUT.append(" i").append(value);
        } else if (value instanceof CharSequence || value instanceof Character) {
            writeText('s', value.toString());
        } else if (value instanceof Optional) {
            write(((Optional<?>) value).orElse(null), depth);
        } else if (value instanceof java.util.Map) {
            for (var entry : ((java.util.Map<?, ?>) value).entrySet()) Collections.addAll(parts, entry.getKey(), entry.getValue());
            writeItems('m', parts.toArray(), depth);
        } else if (value instanceof java.util.Collection && !(value instanceof java.util.Set)) {
            writeItems('a', ((java.util.Collection<?>) value).toArray(), depth);
        } else if (value.getClass().isArray()) {
            for (int place = 0; place < java.lang.reflect.Array.getLength(value); place++) parts.add(java.lang.reflect.Array.get(value, place));
            writeItems('a', parts.toArray(), depth);
        } else {
            writeObject(value, depth);
        }
    }

    private static void writeObject(Object value, int depth) throws ReflectiveOperationException {
        Class<?> type = value.getClass();
        var parts = new java.util.ArrayList<Object>();
        String[] links = field(type, "next") != null ? LIST_LINKS : TREE_LINKS;
        if (field(type, "val") != null && field(type, links[0]) != null) {
            var nodes = new java.util.ArrayList<Object>(java.util.List.of(value));
            var seen = new IdentityHashMap<Object, Object>();
            for (int place = 0; place < nodes.size(); place++) {
                Object node = nodes.get(place);
                parts.add(node == null ? null : field(type, "val").get(node));
                if (node == null) continue;
                if (seen.put(node, node) != null) {
                    writeText('x', "nodes that lead to one of them twice");
                    return;
                }
                for (String link : links) nodes.add(field(type, link).get(node));
            }
            writeItems(links == LIST_LINKS ? 'k' : 'b', parts.toArray(), depth);
        } else if (type.getSuperclass() != null && type.getSuperclass().getName().equals("java.lang.Record")) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) parts.add(field.get(value));
            }
            writeItems('u', parts.toArray(), depth);
        } else {
            writeText('x', "an object of class " + type.getSimpleName());
        }
    }

    private static void raised(Throwable error) throws ReflectiveOperationException {
        if (error instanceof OutOfMemoryError) throw (OutOfMemoryError) error;
        int shown = 0;
        for (StackTraceElement frame : error.getStackTrace()) {
            boolean isOwn = frame.getModuleName() == null && !frame.getClassName().equals("AssizeHarness");
            if (isOwn && shown++ < 8) System.err.println("  at " + frame);
        }
        var classes = new java.util.ArrayList<Object>();
        for (Class<?> one = error.getClass(); one != null; one = one.getSuperclass()) classes.add(one.getSimpleName());
        OUT.append(" e");
        writeItems('l', classes.toArray(), 0);
        writeText('s', Objects.toString(error.getMessage(), ""));
    }
}
