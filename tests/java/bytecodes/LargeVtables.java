// Virtual calls select rightly from the slots of a vtable that lie outside the class space, whether a
// subclass shares them with its superclass, overrides one or adds more.
import module java.base;

public class LargeVtables {
    static class Small {
        int near() { return 1; }
    }

    static class Large extends Small {
        void m0() {} void m1() {} void m2() {} void m3() {} void m4() {} void m5() {} void m6() {} void m7() {} void m8() {} void m9() {}
        void m10() {} void m11() {} void m12() {} void m13() {} void m14() {} void m15() {} void m16() {} void m17() {} void m18() {} void m19() {}
        void m20() {} void m21() {} void m22() {} void m23() {} void m24() {} void m25() {} void m26() {} void m27() {} void m28() {} void m29() {}
        void m30() {} void m31() {} void m32() {} void m33() {} void m34() {} void m35() {} void m36() {} void m37() {} void m38() {} void m39() {}
        void m40() {} void m41() {} void m42() {} void m43() {} void m44() {} void m45() {} void m46() {} void m47() {} void m48() {} void m49() {}
        void m50() {} void m51() {} void m52() {} void m53() {} void m54() {} void m55() {} void m56() {} void m57() {} void m58() {} void m59() {}
        void m60() {} void m61() {} void m62() {} void m63() {} void m64() {} void m65() {} void m66() {} void m67() {} void m68() {} void m69() {}
        void m70() {} void m71() {} void m72() {} void m73() {} void m74() {} void m75() {} void m76() {} void m77() {} void m78() {} void m79() {}
        int far() { return 10; }
        int inherited() { return 100; }
    }

    static class Sharing extends Large {
        int near() { return 2; }
    }

    static class AlsoSharing extends Large {}

    static class Overriding extends Sharing {
        int far() { return 20; }
    }

    static class Adding extends Overriding {
        int added() { return 3; }
    }

    static class Last extends Adding {
        int added() { return 4; }
        int far() { return 30; }
        int inherited() { return 200; }
    }

    static int sum(Large[] receivers, int rounds) {
        int sum = 0;
        for (int round = 0; round < rounds; round++) {
            for (Large each : receivers) sum = 31 * sum + each.near() + each.far() + each.inherited() + (each instanceof Adding adding ? adding.added() : 0);
        }
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        Large[] all = {new Large(), new Sharing(), new AlsoSharing(), new Overriding(), new Adding(), new Last()};
        for (int count = 3; count <= all.length; count++) {
            int total = 0;
            for (int i = 0; i < 3_000; i++) total += sum(Arrays.copyOf(all, count), 3);
            System.out.println(total);
        }
        MethodHandle far = MethodHandles.lookup().findVirtual(Large.class, "far", MethodType.methodType(int.class));
        for (Large each : all) System.out.println((int) far.invokeExact(each) + " " + Large.class.getDeclaredMethod("inherited").invoke(each));
    }
}
