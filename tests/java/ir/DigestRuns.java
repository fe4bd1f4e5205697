// All the blocks of a message take one call. Other digests than SHA-1 and SHA-2 would have the real method compiled too.
// flags: -XX:CompileThresholdScaling=0.1
import java.security.MessageDigest;

public class DigestRuns {
    // ir in DigestBase.implCompressMultiBlock with sha_ni or sha2: intrinsic DigestBase.implCompressMultiBlock0
    public static void main(String[] args) throws Exception {
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        int hash = 0;
        for (int i = 0; i < 400; i++) hash = hash * 31 + digest.digest(new byte[200 + i])[0];
        System.out.println(hash);
    }
}
