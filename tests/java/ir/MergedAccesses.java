// Neighbouring range checks, loads and stores that become one, and those that must not.
// flags: -XX:CompileThresholdScaling=0.1
import java.util.Arrays;

public class MergedAccesses {
    // ir: 1 store elements:long*1+8; no store byte[]; 1 reverse_bytes; 2 guard !speculation; no guard !range
    static void putLong(byte[] to, int at, long value) {
        to[at] = (byte) (value >> 56);
        to[at + 1] = (byte) (value >> 48);
        to[at + 2] = (byte) (value >> 40);
        to[at + 3] = (byte) (value >> 32);
        to[at + 4] = (byte) (value >> 24);
        to[at + 5] = (byte) (value >> 16);
        to[at + 6] = (byte) (value >> 8);
        to[at + 7] = (byte) value;
    }

    // ir: 1 store elements:int*1+8; no store byte[]; no reverse_bytes
    static void putMiddle(byte[] to, int at, long value) {
        to[at + 3] = (byte) (value >>> 36 & 0xff);
        to[at + 2] = (byte) (value >>> 28 & 0xff);
        to[at + 1] = (byte) (value >>> 20 & 0xff);
        to[at] = (byte) (value >>> 12 & 0xff);
    }

    // ir: 1 store elements:char*1+8; no store byte[]
    static void putShort(byte[] to, int at, int value) {
        to[at++] = (byte) (value >> 8);
        to[at] = (byte) value;
    }

    // ir: 1 store elements:long*2+8; 1 store char[]; 1 guard !speculation
    static void putWord(char[] to) {
        to[0] = 'f'; to[1] = '\uffff'; to[2] = 'l'; to[3] = 's'; to[4] = 'e';
    }

    // ir: 1 load elements:int*1+8; no load byte[]; 1 reverse_bytes
    static int getInt(byte[] from, int at) {
        return from[at] << 24 | (from[at + 1] & 0xff) << 16 | (from[at + 2] & 0xff) << 8 | from[at + 3] & 0xff;
    }

    // ir: 1 load elements:long*1+8; no load byte[]; no reverse_bytes
    static long getLong(byte[] from, int at) {
        long value = 0;
        for (int i = 0; i < 8; i++) value += (from[at + i] & 0xffL) << 8 * i;
        return value;
    }

    // ir: 2 load elements:char*1+8; 2 load elements:int*1+8; no load byte[]
    static long getExtended(byte[] a, byte[] b, int at) {
        long signedShort = a[at] << 8 | a[at + 1] & 0xff, unsignedShort = b[at] & 0xff | (b[at + 1] & 0xff) << 8;
        at += 2;
        long unsignedInt = a[at] & 0xffL | (a[at + 1] & 0xffL) << 8 | (a[at + 2] & 0xffL) << 16 | (a[at + 3] & 0xffL) << 24;
        long signedInt = (long) b[at] << 24 | (b[at + 1] & 0xffL) << 16 | (b[at + 2] & 0xffL) << 8 | b[at + 3] & 0xffL;
        return signedShort * 31 + unsignedShort * 37 + unsignedInt * 41 + signedInt;
    }

    // The low byte's sign reaches into the high one.
    // ir: 2 load byte[]
    static int unmasked(byte[] from, int at) { return from[at] << 8 | from[at + 1]; }

    // The other array may be the same one.
    // ir: 2 store byte[]
    static int readBetween(byte[] to, byte[] other, int value) {
        if (to.length < 2 || other.length < 2) return 0;
        to[0] = (byte) value;
        int seen = other[1];
        to[1] = (byte) (value >> 8);
        return seen;
    }

    // A check has failed here, after the first stores.
    // ir: no guard !speculation; 4 store byte[]
    static void overrun(byte[] to, int at, int value) {
        to[at] = (byte) value;
        to[at + 1] = (byte) (value >> 8);
        to[at + 2] = (byte) (value >> 16);
        to[at + 3] = (byte) (value >> 24);
    }

    public static void main(String[] args) {
        byte[] bytes = new byte[32], other = new byte[32];
        char[] chars = new char[5];
        long value = 1, sum = 0;
        for (int i = 0; i < 3000; i++) {
            value = value * 0x9E3779B97F4A7C15L + 1;
            putLong(bytes, i % 25, value);
            putMiddle(other, i % 29, value);
            putShort(bytes, i % 31, (int) value);
            putWord(chars);
            try {
                overrun(other, i == 600 ? 30 : i % 29, (int) value);
            } catch (ArrayIndexOutOfBoundsException e) {
                System.out.println(e.getMessage() + " " + other[30] + " " + other[31]);
            }
            sum = sum * 3 + getInt(bytes, i % 29) + getLong(other, i % 25) + getExtended(bytes, other, i % 27);
            sum += unmasked(bytes, i % 31) + readBetween(bytes, bytes, i);
        }
        for (int at : new int[] {-1, 28, Integer.MAX_VALUE - 3}) {
            try {
                putLong(bytes, at, value);
            } catch (ArrayIndexOutOfBoundsException e) {
                System.out.println(e.getMessage() + " " + Arrays.toString(bytes));
            }
        }
        System.out.println(sum + " " + Arrays.hashCode(chars));
    }
}
